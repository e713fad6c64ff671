apiVersion: v2
name: sonde
description: A Kubernetes operator that explores data by itself
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.31.0-0"
