apiVersion: v1
data:
  plants.csv: 'soil,height,water

    clay,29.9,5.71

    clay,28.1,2.39

    sand,21.4,7.14

    compost,47.4,8.5

    clay,33.8,5.31

    clay,33.8,1.07

    clay,35.7,1.51

    clay,31.7,4.33

    compost,35.8,7.78

    clay,26.0,2.89

    clay,26.0,6.35

    compost,45.9,4.24

    clay,22.7,3.12

    compost,36.0,6.63

    compost,37.4,3.47

    sand,31.1,3.98

    clay,32.9,7.12

    compost,32.8,4.96

    compost,30.3,7.27

    clay,30.0,5.13

    clay,36.1,2.28

    sand,33.8,4.55

    clay,31.1,7.98

    clay,28.4,5.52

    sand,31.5,8.72

    compost,37.8,1.01

    clay,34.1,3.72

    compost,35.0,7.15

    clay,30.7,6.49

    compost,38.4,5.49

    clay,32.7,6.31

    clay,31.1,8.01

    compost,51.8,6.47

    sand,37.5,5.38

    clay,37.5,5.5

    compost,28.8,6.33

    clay,28.3,3.59

    compost,36.0,6.36

    compost,41.7,5.92

    clay,18.6,7.29

    sand,35.9,4.84

    compost,44.3,1.22

    compost,32.5,5.3

    sand,25.1,7.86

    clay,26.0,6.12

    compost,39.2,6.15

    sand,33.2,4.13

    clay,40.2,3.85

    sand,29.0,6.75

    clay,33.8,1.62

    clay,30.8,7.93

    clay,38.8,8.01

    compost,42.7,8.7

    clay,36.8,2.09

    sand,24.6,1.92

    clay,29.0,8.15

    compost,34.9,4.21

    clay,37.5,3.16

    compost,42.3,4.06

    clay,28.5,6.28

    clay,27.7,2.29

    compost,41.4,4.9

    compost,35.5,6.28

    compost,34.3,6.77

    sand,32.4,1.1

    clay,42.3,7.49

    sand,28.8,4.47

    clay,27.2,4.49

    sand,24.1,5.5

    compost,32.3,3.24

    compost,41.6,8.09

    sand,34.3,2.7

    compost,39.0,5.34

    compost,40.7,2.34

    clay,30.6,5.93

    clay,30.7,8.22

    clay,22.4,8.06

    clay,27.7,2.08

    clay,30.6,6.0

    sand,26.1,8.14

    '
kind: ConfigMap
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T15:38:49Z'
  name: plants
  namespace: stored-0-1-0
  resourceVersion: '637'
  uid: 9d51823c-42fd-4cbc-bee3-ea8628e5633a
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: corrected-ab0923d4b4
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: ResearchQuestion
    name: corrected
    uid: d0881b7a-844b-4892-8288-5879a590c3fd
  resourceVersion: '969'
  uid: 683d4749-d624-4915-9ce5-7e8456abda60
spec:
  maxAttempts: 3
  questionRef:
    name: corrected
status:
  answer: The tallest grow in compost.
  attemptCount: 2
  attempts:
  - job: corrected-ab0923d4b4-e9aa65e333
    language: python
    message: there is no column 'length'; the columns are 'soil', 'height', 'water'
    number: 1
    reason: UnknownColumn
    traceback: "Traceback (most recent call last):\n  File \"program.py\", line 1,\
      \ in <module>\n    means = df.groupby('soil')['length'].mean()\n  File \"pandas/core/base.py\"\
      , line 241, in __getitem__\n    raise KeyError(f\"Column not found: {key}\"\
      )\nKeyError: 'Column not found: length'"
  - job: corrected-ab0923d4b4-89c59b1af3
    language: python
    number: 2
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T15:39:02Z'
    message: The tallest grow in compost.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    mean: 38.36296296296296
    top: compost
  observedGeneration: 1
  record: a475e042a429923291d98a926d7e8875
  revision: 8c07271dbad407d2a5214835b5cb3d7d
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: failed-1e30e183dd
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: ResearchQuestion
    name: failed
    uid: 43cf55ca-84cb-4ccc-9d92-950ae4b43331
  resourceVersion: '939'
  uid: 14247873-afd5-4d36-abf0-9a3225295371
spec:
  maxAttempts: 3
  questionRef:
    name: failed
status:
  attemptCount: 1
  attempts:
  - job: failed-1e30e183dd-423da9c5ba
    language: python
    message: 'ZeroDivisionError: division by zero'
    number: 1
    reason: RuntimeError
    traceback: "Traceback (most recent call last):\n  File \"program.py\", line 1,\
      \ in <module>\n    result = len(df) / 0\nZeroDivisionError: division by zero"
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:59Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-04T15:39:01Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'True'
    type: Stalled
  dataset: plants
  observedGeneration: 1
  record: 009f86184ba037e45b1bd0df929f2c8b
  revision: 8c07271dbad407d2a5214835b5cb3d7d
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: following-d6e5f0f6fb
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: ResearchQuestion
    name: following
    uid: 8184fe78-44b4-4d46-82d4-c596e98b19ff
  resourceVersion: '998'
  uid: 2bdbdb50-f418-4c34-8873-4a06c37869fa
spec:
  maxAttempts: 3
  questionRef:
    name: following
status:
  answer: n is 38.
  attemptCount: 1
  attempts:
  - job: following-d6e5f0f6fb-909d9beb30
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T15:39:03Z'
    message: n is 38.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 38
  observedGeneration: 1
  record: 945f95b7479eb2432ee91f324d0a9b7f
  revision: 8c07271dbad407d2a5214835b5cb3d7d
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: long-68feb0d290
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: ResearchQuestion
    name: long
    uid: 022818ae-f3ed-47e4-bc7b-0b9f4e777229
  resourceVersion: '928'
  uid: 65bf7b46-b5e4-4b17-b4c5-3d13f2a98f7f
spec:
  maxAttempts: 3
  questionRef:
    name: long
status:
  answer: n is 0; n is 1; n is 2; and more in the full result.
  attemptCount: 1
  attempts:
  - job: long-68feb0d290-6ac6a1454c
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T15:39:00Z'
    message: n is 0; n is 1; n is 2; and more in the full result.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: uploaded
  observedGeneration: 1
  record: adedd3de2d363a5ac6864247bf6f745a
  revision: eac764451d8cbb980096b93a898bb74b
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: missed-44dc3a14da
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: ResearchQuestion
    name: missed
    uid: 9bf9508a-5b17-44e4-b336-ea3b35439110
  resourceVersion: '900'
  uid: d2528580-fd75-482d-9c1a-5ad30460976b
spec:
  maxAttempts: 3
  questionRef:
    name: missed
status:
  answer: There are 80.
  attemptCount: 1
  attempts:
  - language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:59Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 80
  observedGeneration: 1
  record: ff0b5f03709d74489aced3fe8e5e02fb
  revision: 8c07271dbad407d2a5214835b5cb3d7d
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: plants-22f6cbab50-735feddc43
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: ResearchQuestion
    name: plants-22f6cbab50
    uid: 43e93dd9-e27f-4932-8f31-df05ede96c25
  resourceVersion: '847'
  uid: 231a7a58-66c5-41cf-a89c-1d69317160dd
spec:
  maxAttempts: 3
  questionRef:
    name: plants-22f6cbab50
status:
  answer: There are 80.
  attemptCount: 1
  attempts:
  - language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:59Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 80
  observedGeneration: 1
  record: 030276ad77eb6458f4f9d196459fa110
  revision: 8c07271dbad407d2a5214835b5cb3d7d
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T15:38:50Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: plants-62e20534c6-d2f50f104f
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: ResearchQuestion
    name: plants-62e20534c6
    uid: d37c19bb-2160-4159-bca5-c57ae3a503d6
  resourceVersion: '815'
  uid: 1e040699-8c8b-4e7d-8a84-769db7c4adc5
spec:
  maxAttempts: 3
  questionRef:
    name: plants-62e20534c6
status:
  answer: 'Mean height is highest where soil is compost: 38.36, against 30.73 for
    the rest.'
  attemptCount: 1
  attempts:
  - job: plants-62e20534c6-d2f50f104f-e99210e6bd
    language: recipe
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:54Z'
    message: 'Mean height is highest where soil is compost: 38.36, against 30.73 for
      the rest.'
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    bottom_group: sand
    bottom_mean: 29.920000000000005
    bottom_median: 31.1
    bottom_rows: 15
    effect: 7.634661076170506
    effect_high: 10.118967251816695
    effect_low: 5.150354900524317
    explained: 0.34592764810783194
    groups: 3
    is_share: false
    kruskal_wallis: 26.958507761731166
    mean: 33.305
    p_value: 1.4065486957310734e-06
    rest_mean: 30.728301886792455
    rest_rows: 53
    rows: 80
    standout: top
    top_group: compost
    top_mean: 38.36296296296296
    top_median: 37.8
    top_rows: 27
  observedGeneration: 1
  record: c2282a70f597456defcb970a0e21c1a4
  revision: 8c07271dbad407d2a5214835b5cb3d7d
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T15:38:50Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: plants-b5fdc157ab-c5c2367615
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: ResearchQuestion
    name: plants-b5fdc157ab
    uid: 4001188b-37cb-4cc2-b67d-939930b7c6cb
  resourceVersion: '813'
  uid: b293cb2b-8d2e-4a2f-9181-35c9ce045ca1
spec:
  maxAttempts: 3
  questionRef:
    name: plants-b5fdc157ab
status:
  answer: water has a mean of 5.23 and a median of 5.50; the middle half lies between
    3.69 and 6.86.
  attemptCount: 1
  attempts:
  - job: plants-b5fdc157ab-c5c2367615-edc6509bdc
    language: recipe
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:54Z'
    message: water has a mean of 5.23 and a median of 5.50; the middle half lies between
      3.69 and 6.86.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    effect: 5.234375
    effect_high: 5.71527104898786
    effect_low: 4.75347895101214
    max: 8.72
    mean: 5.234375
    median: 5.495
    min: 1.01
    missing: 0
    p25: 3.6875
    p75: 6.8575
    rows: 80
    std: 2.160950824334019
    sum: 418.74999999999994
    top_tenth_share: 0.15899701492537316
  observedGeneration: 1
  record: 2431d544ecdefd9284c501809c9ddac9
  revision: 8c07271dbad407d2a5214835b5cb3d7d
---
apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T15:38:49Z'
  finalizers:
  - sonde.dev/record
  generation: 1
  name: plants
  namespace: stored-0-1-0
  resourceVersion: '1030'
  uid: b3bf016d-9b7d-4433-97c9-39e9890d6b8b
spec:
  model: scripted
  questions:
    count: 3
    maxAttempts: 3
    memory: true
  source:
    configMap:
      key: plants.csv
      name: plants
status:
  conditions:
  - lastTransitionTime: '2027-01-04T15:39:04Z'
    message: the report is built, with 6 of 7 questions answered
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  lastChange:
    at: '2027-01-04T15:38:53Z'
    count: 1
    material: true
  model: scripted
  observedGeneration: 1
  questions:
    answered: 6
    failed: 1
    total: 7
  report:
    revision: 88b4ba39e8a04e75b934eeb8d463ec82
  snapshot:
    checkedAt: '2027-01-04T15:38:53Z'
    columns: 3
    readAt: '2027-01-04T15:38:53Z'
    revision: 8c07271dbad407d2a5214835b5cb3d7d
    rows: 80
    tables: 1
  suggestions:
  - How does water differ by soil?
  - Is water related to height?
  - What is the most common soil?
  - How is height distributed?
---
apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  creationTimestamp: '2027-01-04T15:38:49Z'
  finalizers:
  - sonde.dev/record
  generation: 1
  name: uploaded
  namespace: stored-0-1-0
  resourceVersion: '932'
  uid: c0bf1b73-cc4e-42e7-9ff0-48a02de1184a
spec:
  model: none
  questions:
    count: 0
    maxAttempts: 3
    memory: true
  source:
    upload:
      id: 85972730-fec0-41fe-81df-ee11b5d6a91b
status:
  conditions:
  - lastTransitionTime: '2027-01-04T15:39:01Z'
    message: the report is built, with 1 of 1 questions answered
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  observedGeneration: 1
  questions:
    answered: 1
    failed: 0
    total: 1
  report:
    revision: d4951d522cf45343f3e26c7c71b52e04
  snapshot:
    checkedAt: '2027-01-04T15:38:50Z'
    columns: 1
    readAt: '2027-01-04T15:38:50Z'
    revision: eac764451d8cbb980096b93a898bb74b
    rows: 510
    tables: 1
  suggestions:
  - How is n distributed?
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  name: corrected
  namespace: stored-0-1-0
  resourceVersion: '971'
  uid: d0881b7a-844b-4892-8288-5879a590c3fd
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  question: Which soil grows the tallest?
status:
  answer: The tallest grow in compost.
  conditions:
  - lastTransitionTime: '2027-01-04T15:39:02Z'
    message: The tallest grow in compost.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    mean: 38.36296296296296
    top: compost
  observedGeneration: 1
  record: a475e042a429923291d98a926d7e8875
  revision: 8c07271dbad407d2a5214835b5cb3d7d
  runRef:
    name: corrected-ab0923d4b4
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  name: failed
  namespace: stored-0-1-0
  resourceVersion: '943'
  uid: 43cf55ca-84cb-4ccc-9d92-950ae4b43331
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  program:
    python: result = len(df) / 0
  question: What is a plant over nothing?
status:
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:59Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-04T15:39:01Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'True'
    type: Stalled
  observedGeneration: 1
  record: 009f86184ba037e45b1bd0df929f2c8b
  revision: 8c07271dbad407d2a5214835b5cb3d7d
  runRef:
    name: failed-1e30e183dd
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  name: following
  namespace: stored-0-1-0
  resourceVersion: '1000'
  uid: 8184fe78-44b4-4d46-82d4-c596e98b19ff
spec:
  datasetRef:
    name: plants
  followUp:
    name: corrected
  maxAttempts: 3
  question: Only those in clay
status:
  answer: n is 38.
  conditions:
  - lastTransitionTime: '2027-01-04T15:39:03Z'
    message: n is 38.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    n: 38
  observedGeneration: 1
  record: 945f95b7479eb2432ee91f324d0a9b7f
  revision: 8c07271dbad407d2a5214835b5cb3d7d
  runRef:
    name: following-d6e5f0f6fb
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  name: long
  namespace: stored-0-1-0
  resourceVersion: '930'
  uid: 022818ae-f3ed-47e4-bc7b-0b9f4e777229
spec:
  datasetRef:
    name: uploaded
  maxAttempts: 3
  program:
    sql: SELECT n FROM data ORDER BY n
  question: What are the numbers?
status:
  answer: n is 0; n is 1; n is 2; and more in the full result.
  conditions:
  - lastTransitionTime: '2027-01-04T15:39:00Z'
    message: n is 0; n is 1; n is 2; and more in the full result.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  observedGeneration: 1
  record: adedd3de2d363a5ac6864247bf6f745a
  revision: eac764451d8cbb980096b93a898bb74b
  runRef:
    name: long-68feb0d290
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T15:38:59Z'
  generation: 1
  name: missed
  namespace: stored-0-1-0
  resourceVersion: '910'
  uid: 9bf9508a-5b17-44e4-b336-ea3b35439110
spec:
  datasetRef:
    name: plants
  expect:
  - rule: facts.n > 1000
    warnOnly: true
  maxAttempts: 3
  program:
    sql: SELECT count(*) AS n FROM data
  question: What does missed give?
status:
  answer: There are 80.
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:59Z'
    message: expected facts.n > 1000
    observedGeneration: 1
    reason: ExpectationMissed
    status: 'True'
    type: Ready
  facts:
    n: 80
  missedExpectations:
  - expected facts.n > 1000
  observedGeneration: 1
  record: ff0b5f03709d74489aced3fe8e5e02fb
  revision: 8c07271dbad407d2a5214835b5cb3d7d
  runRef:
    name: missed-44dc3a14da
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-04T15:38:58Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: plants-22f6cbab50
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: Dataset
    name: plants
    uid: b3bf016d-9b7d-4433-97c9-39e9890d6b8b
  resourceVersion: '851'
  uid: 43e93dd9-e27f-4932-8f31-df05ede96c25
spec:
  columns:
  - height
  datasetRef:
    name: plants
  maxAttempts: 3
  question: How many seedlings came up?
status:
  answer: There are 80.
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:59Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    n: 80
  observedGeneration: 1
  record: 030276ad77eb6458f4f9d196459fa110
  revision: 8c07271dbad407d2a5214835b5cb3d7d
  runRef:
    name: plants-22f6cbab50-735feddc43
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-04T15:38:50Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: plants-62e20534c6
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: Dataset
    name: plants
    uid: b3bf016d-9b7d-4433-97c9-39e9890d6b8b
  resourceVersion: '817'
  uid: d37c19bb-2160-4159-bca5-c57ae3a503d6
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  program:
    recipe:
      compare:
        by: soil
        measure: height
        minRows: 3
  question: How does height differ by soil?
status:
  answer: 'Mean height is highest where soil is compost: 38.36, against 30.73 for
    the rest.'
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:54Z'
    message: 'Mean height is highest where soil is compost: 38.36, against 30.73 for
      the rest.'
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    bottom_group: sand
    bottom_mean: 29.920000000000005
    bottom_median: 31.1
    bottom_rows: 15
    effect: 7.634661076170506
    effect_high: 10.118967251816695
    effect_low: 5.150354900524317
    explained: 0.34592764810783194
    groups: 3
    is_share: false
    kruskal_wallis: 26.958507761731166
    mean: 33.305
    p_value: 1.4065486957310734e-06
    rest_mean: 30.728301886792455
    rest_rows: 53
    rows: 80
    standout: top
    top_group: compost
    top_mean: 38.36296296296296
    top_median: 37.8
    top_rows: 27
  observedGeneration: 1
  record: c2282a70f597456defcb970a0e21c1a4
  revision: 8c07271dbad407d2a5214835b5cb3d7d
  runRef:
    name: plants-62e20534c6-d2f50f104f
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-04T15:38:50Z'
  generation: 1
  labels:
    app.kubernetes.io/managed-by: sonde
  name: plants-b5fdc157ab
  namespace: stored-0-1-0
  ownerReferences:
  - apiVersion: sonde.dev/v1alpha1
    controller: true
    kind: Dataset
    name: plants
    uid: b3bf016d-9b7d-4433-97c9-39e9890d6b8b
  resourceVersion: '814'
  uid: 4001188b-37cb-4cc2-b67d-939930b7c6cb
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  program:
    recipe:
      describe:
        column: water
  question: How is water distributed?
status:
  answer: water has a mean of 5.23 and a median of 5.50; the middle half lies between
    3.69 and 6.86.
  conditions:
  - lastTransitionTime: '2027-01-04T15:38:54Z'
    message: water has a mean of 5.23 and a median of 5.50; the middle half lies between
      3.69 and 6.86.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    effect: 5.234375
    effect_high: 5.71527104898786
    effect_low: 4.75347895101214
    max: 8.72
    mean: 5.234375
    median: 5.495
    min: 1.01
    missing: 0
    p25: 3.6875
    p75: 6.8575
    rows: 80
    std: 2.160950824334019
    sum: 418.74999999999994
    top_tenth_share: 0.15899701492537316
  observedGeneration: 1
  record: 2431d544ecdefd9284c501809c9ddac9
  revision: 8c07271dbad407d2a5214835b5cb3d7d
  runRef:
    name: plants-b5fdc157ab-c5c2367615
