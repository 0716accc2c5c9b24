# AgentRxiv's control: one laboratory that reads none of its earlier papers.
apiVersion: collegium.dev/v1alpha1
kind: ResearchLab
metadata:
  name: no-sharing
spec:
  workflow: Laboratory
  model: openai/gpt-6-luna
  replicas: 1
  laboratory:
    papersToRead: 0
---
apiVersion: collegium.dev/v1alpha1
kind: Campaign
metadata:
  name: no-sharing
spec:
  goal: Raise accuracy on MATH-500 with a better reasoning method.
  labs:
    - name: no-sharing
  task:
    builtin: math500
    # The paper chose and reported on all 500 problems. To do as it did, and get no verdict:
    # overrides: {items: {sealed: 0}}
  subjectModel: openai/gpt-6-luna
  strategy: Papers
  library: no-sharing # its own, so that it reads no other set-up's papers
  budget:
    papers: 40
    usd: 100
    duration: 7d
  sandbox:
    parallelism: 1
