# Two agents tune a digit classifier. Mutate needs no model, so this costs nothing.
apiVersion: collegium.dev/v1alpha1
kind: ResearchLab
metadata:
  name: tuners
spec:
  workflow: Mutate
  replicas: 2
---
apiVersion: collegium.dev/v1alpha1
kind: Campaign
metadata:
  name: quickstart
spec:
  goal: Classify handwritten digits with a lower log loss.
  labs:
    - name: tuners
  task:
    builtin: digits-log-loss
  budget:
    experiments: 60
