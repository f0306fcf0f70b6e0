apiVersion: v2
name: engram
description: Online forecasts and anomaly alerts from Hierarchical Temporal Memory
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
