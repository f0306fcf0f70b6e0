version: v2
lint:
  use:
    - STANDARD
  except:
    # Google's API guidelines have Create, Get and Update return the resource itself, and Observe
    # shares its messages with ObserveStream so that a client can switch between them.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
  ignore:
    # The names in these are fixed by gRPC's health protocol and by remote write.
    - grpc
    - prometheus
  ignore_only:
    # The records on disk carry the store's format version instead.
    PACKAGE_VERSION_SUFFIX:
      - engram/storage
