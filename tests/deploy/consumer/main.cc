// Sends one point to the server that its argument names, and prints the first forecast.

#include <iostream>

#include "client/lib/client.h"

int main(int argc, char** argv) {
  const auto client = engram::Client::Connect({.servers = {argv[argc - 1]}});
  const auto result = client.ok() ? client->Observe("taxi", {.values = {42.0}}) : client.status();
  if (!result.ok()) {
    std::cerr << result.status() << "\n";
    return 1;
  }
  std::cout << result->forecasts[0].value << "\n";
}
