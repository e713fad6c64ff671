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
  creationTimestamp: '2027-01-02T19:10:41Z'
  name: plants
  namespace: stored-0-1-0
  resourceVersion: '639'
  uid: 12bfb660-ef29-4424-b995-17ad1fb8f558
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T19:10:56Z'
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
    uid: 3624065f-e1c4-4702-97a8-b358f28f7970
  resourceVersion: '968'
  uid: d221119b-6747-4519-b2e4-097e60d2c4c9
spec:
  maxAttempts: 3
  questionRef:
    name: corrected
status:
  answer: The tallest grow in compost.
  attemptCount: 2
  attempts:
  - job: corrected-ab0923d4b4-6f7f334c26
    language: python
    message: there is no column 'length'; the columns are 'soil', 'height', 'water'
    number: 1
    reason: UnknownColumn
    traceback: "Traceback (most recent call last):\n  File \"program.py\", line 1,\
      \ in <module>\n    means = df.groupby('soil')['length'].mean()\n  File \"pandas/core/base.py\"\
      , line 241, in __getitem__\n    raise KeyError(f\"Column not found: {key}\"\
      )\nKeyError: 'Column not found: length'"
  - job: corrected-ab0923d4b4-be79ca9803
    language: python
    number: 2
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T19:11:00Z'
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
  record: 328bdc40c40ddd4db2b847100041935b
  revision: 42ccb34455d84e716a3fac8692c71794
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T19:10:56Z'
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
    uid: 371d005c-939d-4b1c-bcfc-4390b2706eb2
  resourceVersion: '931'
  uid: 33a8e9e7-293b-481c-b141-1af774a7fbe3
spec:
  maxAttempts: 3
  questionRef:
    name: failed
status:
  attemptCount: 1
  attempts:
  - job: failed-1e30e183dd-c954e24c54
    language: python
    message: 'ZeroDivisionError: division by zero'
    number: 1
    reason: RuntimeError
    traceback: "Traceback (most recent call last):\n  File \"program.py\", line 1,\
      \ in <module>\n    result = len(df) / 0\nZeroDivisionError: division by zero"
  conditions:
  - lastTransitionTime: '2027-01-02T19:10:56Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-02T19:10:59Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'True'
    type: Stalled
  dataset: plants
  observedGeneration: 1
  record: bb9420e05791085f11e2c9320a14747c
  revision: 42ccb34455d84e716a3fac8692c71794
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T19:10:56Z'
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
    uid: 53a26f01-72ac-4656-9a1b-43921a1b8d1a
  resourceVersion: '1000'
  uid: 4570086c-e264-49f8-8360-bfacf5d4d54e
spec:
  maxAttempts: 3
  questionRef:
    name: following
status:
  answer: n is 38.
  attemptCount: 1
  attempts:
  - job: following-d6e5f0f6fb-c9ea08edf9
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T19:11:01Z'
    message: n is 38.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 38
  observedGeneration: 1
  record: 69ea310fa32e58a00db0686d5bc5ed43
  revision: 42ccb34455d84e716a3fac8692c71794
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T19:10:56Z'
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
    uid: d53202bc-e38e-46b2-97ff-ad54e0ccf16c
  resourceVersion: '936'
  uid: 109a3103-f130-468f-a3c4-2ae9ceae5beb
spec:
  maxAttempts: 3
  questionRef:
    name: long
status:
  answer: n is 0; n is 1; n is 2; and more in the full result.
  attemptCount: 1
  attempts:
  - job: long-68feb0d290-43deb0bdf3
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T19:10:59Z'
    message: n is 0; n is 1; n is 2; and more in the full result.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: uploaded
  observedGeneration: 1
  record: ab0cfe02e24651c0892c3d6a0f4d5572
  revision: fab227a2ba13cfb90cd51edc22ba3d6f
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T19:10:56Z'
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
    uid: 75c29dde-2f95-4802-bab4-18783beeae41
  resourceVersion: '896'
  uid: e9eb7d99-85c5-4250-9dd8-f74c26281fa2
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
  - lastTransitionTime: '2027-01-02T19:10:56Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 80
  observedGeneration: 1
  record: a96303f4e7d4174ba18ec4044eddefee
  revision: 42ccb34455d84e716a3fac8692c71794
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T19:10:55Z'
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
    uid: 9d58a3ab-293c-46d4-970d-d9c7959d283c
  resourceVersion: '843'
  uid: 205f6471-33c8-4010-a750-7f679b252976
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
  - lastTransitionTime: '2027-01-02T19:10:55Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 80
  observedGeneration: 1
  record: 756a34e4edb39a094fbfe8916e675b01
  revision: 42ccb34455d84e716a3fac8692c71794
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T19:10:43Z'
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
    uid: 44c3df1c-0139-4ee3-9239-5b85917f678d
  resourceVersion: '821'
  uid: f1330d42-23f4-48aa-918e-d3876c74baba
spec:
  maxAttempts: 3
  questionRef:
    name: plants-62e20534c6
status:
  answer: 'Mean height is highest where soil is compost: 38.36, against 30.73 for
    the rest.'
  attemptCount: 1
  attempts:
  - job: plants-62e20534c6-d2f50f104f-997d67cbc5
    language: recipe
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T19:10:50Z'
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
  record: 1777144551fbd50d7dc68ee2254dd2c4
  revision: 42ccb34455d84e716a3fac8692c71794
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T19:10:43Z'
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
    uid: 8c5f41c8-6cb5-43e9-b18d-c028e76a0801
  resourceVersion: '810'
  uid: ab071915-9129-4e74-bbab-03121ecf5243
spec:
  maxAttempts: 3
  questionRef:
    name: plants-b5fdc157ab
status:
  answer: water has a mean of 5.23 and a median of 5.50; the middle half lies between
    3.69 and 6.86.
  attemptCount: 1
  attempts:
  - job: plants-b5fdc157ab-c5c2367615-c63c984461
    language: recipe
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T19:10:49Z'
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
  record: 5fe2db48f461d77f9e847d9e1bf052e4
  revision: 42ccb34455d84e716a3fac8692c71794
---
apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T19:10:41Z'
  finalizers:
  - sonde.dev/record
  generation: 1
  name: plants
  namespace: stored-0-1-0
  resourceVersion: '1035'
  uid: ae71dc04-7073-441b-9950-1a297198c7fd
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
  - lastTransitionTime: '2027-01-02T19:11:03Z'
    message: the report is built, with 6 of 7 questions answered
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  lastChange:
    at: '2027-01-02T19:10:48Z'
    count: 1
    material: true
  model: scripted
  observedGeneration: 1
  questions:
    answered: 6
    failed: 1
    total: 7
  report:
    revision: 1c7d22ed7d9e5463b397cb92d3241a58
  snapshot:
    checkedAt: '2027-01-02T19:10:48Z'
    columns: 3
    readAt: '2027-01-02T19:10:48Z'
    revision: 42ccb34455d84e716a3fac8692c71794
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
  creationTimestamp: '2027-01-02T19:10:42Z'
  finalizers:
  - sonde.dev/record
  generation: 1
  name: uploaded
  namespace: stored-0-1-0
  resourceVersion: '953'
  uid: 1b165e56-3147-4935-8873-502f0da97a23
spec:
  model: none
  questions:
    count: 0
    maxAttempts: 3
    memory: true
  source:
    upload:
      id: d6dfaf4e-c697-45d4-886c-c006e78f31dc
status:
  conditions:
  - lastTransitionTime: '2027-01-02T19:10:59Z'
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
    revision: 6a15507669a7f29f57e952bb7a46850e
  snapshot:
    checkedAt: '2027-01-02T19:10:43Z'
    columns: 1
    readAt: '2027-01-02T19:10:43Z'
    revision: fab227a2ba13cfb90cd51edc22ba3d6f
    rows: 510
    tables: 1
  suggestions:
  - How is n distributed?
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T19:10:56Z'
  generation: 1
  name: corrected
  namespace: stored-0-1-0
  resourceVersion: '970'
  uid: 3624065f-e1c4-4702-97a8-b358f28f7970
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  question: Which soil grows the tallest?
status:
  answer: The tallest grow in compost.
  conditions:
  - lastTransitionTime: '2027-01-02T19:11:00Z'
    message: The tallest grow in compost.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    mean: 38.36296296296296
    top: compost
  observedGeneration: 1
  record: 328bdc40c40ddd4db2b847100041935b
  revision: 42ccb34455d84e716a3fac8692c71794
  runRef:
    name: corrected-ab0923d4b4
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T19:10:56Z'
  generation: 1
  name: failed
  namespace: stored-0-1-0
  resourceVersion: '944'
  uid: 371d005c-939d-4b1c-bcfc-4390b2706eb2
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  program:
    python: result = len(df) / 0
  question: What is a plant over nothing?
status:
  conditions:
  - lastTransitionTime: '2027-01-02T19:10:56Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-02T19:10:59Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'True'
    type: Stalled
  observedGeneration: 1
  record: bb9420e05791085f11e2c9320a14747c
  revision: 42ccb34455d84e716a3fac8692c71794
  runRef:
    name: failed-1e30e183dd
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T19:10:56Z'
  generation: 1
  name: following
  namespace: stored-0-1-0
  resourceVersion: '1002'
  uid: 53a26f01-72ac-4656-9a1b-43921a1b8d1a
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
  - lastTransitionTime: '2027-01-02T19:11:01Z'
    message: n is 38.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    n: 38
  observedGeneration: 1
  record: 69ea310fa32e58a00db0686d5bc5ed43
  revision: 42ccb34455d84e716a3fac8692c71794
  runRef:
    name: following-d6e5f0f6fb
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T19:10:56Z'
  generation: 1
  name: long
  namespace: stored-0-1-0
  resourceVersion: '942'
  uid: d53202bc-e38e-46b2-97ff-ad54e0ccf16c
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
  - lastTransitionTime: '2027-01-02T19:10:59Z'
    message: n is 0; n is 1; n is 2; and more in the full result.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  observedGeneration: 1
  record: ab0cfe02e24651c0892c3d6a0f4d5572
  revision: fab227a2ba13cfb90cd51edc22ba3d6f
  runRef:
    name: long-68feb0d290
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T19:10:56Z'
  generation: 1
  name: missed
  namespace: stored-0-1-0
  resourceVersion: '904'
  uid: 75c29dde-2f95-4802-bab4-18783beeae41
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
  - lastTransitionTime: '2027-01-02T19:10:56Z'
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
  record: a96303f4e7d4174ba18ec4044eddefee
  revision: 42ccb34455d84e716a3fac8692c71794
  runRef:
    name: missed-44dc3a14da
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-02T19:10:55Z'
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
    uid: ae71dc04-7073-441b-9950-1a297198c7fd
  resourceVersion: '845'
  uid: 9d58a3ab-293c-46d4-970d-d9c7959d283c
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
  - lastTransitionTime: '2027-01-02T19:10:55Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    n: 80
  observedGeneration: 1
  record: 756a34e4edb39a094fbfe8916e675b01
  revision: 42ccb34455d84e716a3fac8692c71794
  runRef:
    name: plants-22f6cbab50-735feddc43
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-02T19:10:43Z'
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
    uid: ae71dc04-7073-441b-9950-1a297198c7fd
  resourceVersion: '826'
  uid: 44c3df1c-0139-4ee3-9239-5b85917f678d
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
  - lastTransitionTime: '2027-01-02T19:10:50Z'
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
  record: 1777144551fbd50d7dc68ee2254dd2c4
  revision: 42ccb34455d84e716a3fac8692c71794
  runRef:
    name: plants-62e20534c6-d2f50f104f
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-02T19:10:43Z'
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
    uid: ae71dc04-7073-441b-9950-1a297198c7fd
  resourceVersion: '813'
  uid: 8c5f41c8-6cb5-43e9-b18d-c028e76a0801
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
  - lastTransitionTime: '2027-01-02T19:10:50Z'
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
  record: 5fe2db48f461d77f9e847d9e1bf052e4
  revision: 42ccb34455d84e716a3fac8692c71794
  runRef:
    name: plants-b5fdc157ab-c5c2367615
