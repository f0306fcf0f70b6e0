#include "server/security/security.h"

#include <openssl/crypto.h>
#include <openssl/ssl.h>
#include <strings.h>

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"

namespace engram {
namespace {

// gRPC and httplib would only say that they failed to listen.
absl::Status CheckTlsFiles(const SecurityOptions& options) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> owner(SSL_CTX_new(TLS_server_method()),
                                                                SSL_CTX_free);
  SSL_CTX* context = owner.get();
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, options.cert_file.c_str()) != 1) {
    return absl::InvalidArgumentError(options.cert_file + " is not a usable PEM certificate");
  }
  if (SSL_CTX_use_PrivateKey_file(context, options.key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return absl::InvalidArgumentError(
        absl::StrCat(options.key_file, " is not the unencrypted PEM key of ", options.cert_file));
  }
  if (!options.client_ca_file.empty() &&
      SSL_CTX_load_verify_locations(context, options.client_ca_file.c_str(), nullptr) != 1) {
    return absl::InvalidArgumentError(options.client_ca_file + " is not a PEM certificate");
  }
  return absl::OkStatus();
}

absl::Status CheckCombination(const SecurityOptions& options) {
  if (options.cert_file.empty() != options.key_file.empty()) {
    return absl::InvalidArgumentError("give both --tls-cert and --tls-key, or neither");
  }
  if (!options.client_ca_file.empty() && options.cert_file.empty()) {
    return absl::InvalidArgumentError("--tls-client-ca needs --tls-cert and --tls-key");
  }
  if (!options.read_token.empty() &&
      (options.token.empty() || options.token == options.read_token)) {
    return absl::InvalidArgumentError(
        "a read-only token needs a different token for writing; set --token-file or ENGRAM_TOKEN");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Security> Security::Load(SecurityOptions options) {
  absl::Status status;
  const auto take = [&status](const absl::StatusOr<std::string>& text) {
    status.Update(text.status());
    return text.value_or("");
  };
  if (!options.token.empty()) options.token = take(CleanToken(options.token));
  if (!options.read_token.empty()) options.read_token = take(CleanToken(options.read_token));
  status.Update(CheckCombination(options));

  Security security;
  security.cert_pem_ = take(ReadCredentialFile(options.cert_file));
  security.key_pem_ = take(ReadCredentialFile(options.key_file));
  security.client_ca_pem_ = take(ReadCredentialFile(options.client_ca_file));
  if (status.ok() && security.has_tls()) status = CheckTlsFiles(options);
  if (!status.ok()) return status;
  security.options_ = std::move(options);
  return security;
}

absl::Status Security::CheckAddress(const Address& address) const {
  if (address.IsLoopback() || options_.insecure || (has_tls() && has_token())) return {};
  return absl::FailedPreconditionError(absl::StrCat(
      "other machines can reach ", address.ToString(),
      ", so it needs TLS (--tls-cert and --tls-key) and a token (--token-file or ENGRAM_TOKEN); "
      "on a network that you trust, pass --insecure instead"));
}

absl::Status Security::Authorize(std::string_view authorization, Access access) const {
  if (!has_token()) return absl::OkStatus();
  constexpr std::string_view kScheme = "bearer ";
  if (authorization.size() < kScheme.size() ||
      strncasecmp(authorization.data(), kScheme.data(), kScheme.size()) != 0) {
    return absl::UnauthenticatedError(
        "this server needs a token; send the header \"authorization: Bearer TOKEN\", or give the "
        "engram command --token-file or ENGRAM_TOKEN");
  }
  const std::string_view offered = authorization.substr(kScheme.size());
  if (MatchesSecret(offered, options_.token)) return absl::OkStatus();
  if (!MatchesSecret(offered, options_.read_token)) {
    return absl::UnauthenticatedError("the token is not this server's");
  }
  if (access == Access::kRead) return absl::OkStatus();
  return absl::PermissionDeniedError("the token is read-only; use the server's main token");
}

bool MatchesSecret(std::string_view offered, std::string_view secret) {
  const bool same_size = offered.size() == secret.size();
  const int difference =
      CRYPTO_memcmp(offered.data(), (same_size ? secret : offered).data(), offered.size());
  return same_size && difference == 0 && !secret.empty();
}

}  // namespace engram
