#!/usr/bin/env python3
"""Streams a CSV file of `time,value` rows to Engram, and prints each forecast and alert.

Generate the client first, into a folder that is on PYTHONPATH:

    python3 -m grpc_tools.protoc -I proto -I /usr/include \\
        --python_out=stubs --grpc_python_out=stubs proto/engram/v1/*.proto
    PYTHONPATH=stubs python3 client/python/example.py taxi rides.csv

It stops at the first fault. docs/api.md shows how to resume instead.
"""

import argparse
import csv
import datetime
import itertools
import sys
from collections.abc import Iterator

import grpc
from engram.v1 import point_pb2, prediction_service_pb2, prediction_service_pb2_grpc

BATCH_POINTS = 500


def read_points(path: str) -> list[point_pb2.Point]:
    """Takes ISO 8601 times, in UTC unless they say otherwise. An empty value is missing."""
    points = []
    with open(path, newline="", encoding="utf-8-sig") as file:
        for time, value, *_ in filter(None, itertools.islice(csv.reader(file), 1, None)):
            point = point_pb2.Point(value=float(value or "nan"))
            point.time.FromDatetime(datetime.datetime.fromisoformat(time))
            points.append(point)
    return points


def requests(
    model: str, points: list[point_pb2.Point]
) -> Iterator[prediction_service_pb2.ObserveRequest]:
    for start in range(0, len(points), BATCH_POINTS):
        request = prediction_service_pb2.ObserveRequest()
        request.batches.add(model=model, points=points[start : start + BATCH_POINTS])
        yield request


def main() -> None:
    parser = argparse.ArgumentParser(description="Streams a CSV file to Engram.")
    parser.add_argument("model")
    parser.add_argument("file")
    parser.add_argument("--server", default="127.0.0.1:50051")
    arguments = parser.parse_args()
    points = read_points(arguments.file)

    print("anomaly_score,next_forecast,alert")
    with grpc.insecure_channel(arguments.server) as channel:
        predictions = prediction_service_pb2_grpc.PredictionServiceStub(channel)
        for response in predictions.ObserveStream(requests(arguments.model, points)):
            (batch,) = response.batches
            if batch.HasField("error"):
                sys.exit(batch.error.message)
            for result in batch.results:
                forecast = result.forecasts[0].value if result.forecasts else ""
                print(f"{result.anomaly_score},{forecast},{result.alert.description}")


if __name__ == "__main__":
    try:
        main()
    except grpc.RpcError as error:
        sys.exit(error.details())
    except (OSError, ValueError) as error:
        sys.exit(str(error))
