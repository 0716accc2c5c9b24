apiVersion: v2
name: collegium
description: Laboratories of AI agents on Kubernetes, with hard budgets and results that can be believed.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
