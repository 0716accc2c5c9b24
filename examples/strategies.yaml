# For `collegium compare`, which makes a trial of it for each arm and seed. See docs/strategies.md.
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
  name: strategies
spec:
  goal: Improve the score by tuning the solution's numbers.
  labs:
    - name: tuners
  task:
    builtin: digits
  budget:
    experiments: 24
  confirmation:
    finalists: 1
