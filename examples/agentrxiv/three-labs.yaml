# AgentRxiv's parallel set-up: three laboratories that read one another's papers.
apiVersion: collegium.dev/v1alpha1
kind: ResearchLab
metadata:
  name: three-labs
spec:
  workflow: Laboratory
  model: openai/gpt-6-luna
  replicas: 3
  laboratory:
    papersToRead: 5
---
apiVersion: collegium.dev/v1alpha1
kind: Campaign
metadata:
  name: three-labs
spec:
  goal: Raise accuracy on MATH-500 with a better reasoning method.
  labs:
    - name: three-labs
  task:
    builtin: math500
    # The paper chose and reported on all 500 problems. To do as it did, and get no verdict:
    # overrides: {items: {sealed: 0}}
  subjectModel: openai/gpt-6-luna
  strategy: Papers
  library: three-labs # its own, so that it reads no other set-up's papers
  budget:
    papers: 120
    usd: 300
    duration: 7d
  sandbox:
    parallelism: 3
