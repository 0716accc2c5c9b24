# One node is enough: the archive has one volume, and kind's network plugin enforces NetworkPolicies.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
nodes:
  - role: control-plane
