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
  creationTimestamp: '2027-01-02T18:35:10Z'
  name: plants
  namespace: stored-0-1-0
  resourceVersion: '600'
  uid: 3654c155-661c-459c-aa50-215929c5ff82
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T18:35:20Z'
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
    uid: c3095f5a-eafa-40de-9cf7-e15748b77eef
  resourceVersion: '901'
  uid: c4458b28-4644-4eaa-9903-10bf4975f118
spec:
  maxAttempts: 3
  questionRef:
    name: corrected
status:
  answer: The tallest grow in compost.
  attemptCount: 2
  attempts:
  - job: corrected-ab0923d4b4-6097749472
    language: python
    message: there is no column 'length'; the columns are 'soil', 'height', 'water'
    number: 1
    reason: UnknownColumn
    traceback: "Traceback (most recent call last):\n  File \"program.py\", line 1,\
      \ in <module>\n    means = df.groupby('soil')['length'].mean()\n  File \"pandas/core/base.py\"\
      , line 241, in __getitem__\n    raise KeyError(f\"Column not found: {key}\"\
      )\nKeyError: 'Column not found: length'"
  - job: corrected-ab0923d4b4-b7a0ca6afc
    language: python
    number: 2
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:24Z'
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
  record: a25691404b70a37b63e08ac47c17e28c
  revision: 6d4b5c6332fa674506d61139fe931499
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T18:35:20Z'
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
    uid: 4d9a259d-75ad-401d-b3eb-2814d9c866ee
  resourceVersion: '870'
  uid: d6e002b4-0274-435b-b11d-89f01df11b38
spec:
  maxAttempts: 3
  questionRef:
    name: failed
status:
  attemptCount: 1
  attempts:
  - job: failed-1e30e183dd-323aa0796f
    language: python
    message: 'ZeroDivisionError: division by zero'
    number: 1
    reason: RuntimeError
    traceback: "Traceback (most recent call last):\n  File \"program.py\", line 1,\
      \ in <module>\n    result = len(df) / 0\nZeroDivisionError: division by zero"
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:20Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-02T18:35:23Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'True'
    type: Stalled
  dataset: plants
  observedGeneration: 1
  record: 11715cd8d12f830199fea776ec8a539a
  revision: 6d4b5c6332fa674506d61139fe931499
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T18:35:20Z'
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
    uid: 3f88c8f4-8b34-4f43-ac92-c7cb42e19741
  resourceVersion: '928'
  uid: 97a1b231-0961-4a5b-9ae2-68e8ba887f6a
spec:
  maxAttempts: 3
  questionRef:
    name: following
status:
  answer: n is 38.
  attemptCount: 1
  attempts:
  - job: following-d6e5f0f6fb-b68369616f
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:25Z'
    message: n is 38.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 38
  observedGeneration: 1
  record: a7c2a8de3dcd9e15d94e3383e6ac1511
  revision: 6d4b5c6332fa674506d61139fe931499
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T18:35:20Z'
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
    uid: fc0d6b19-6db8-4af9-9483-6e1604e9915c
  resourceVersion: '853'
  uid: 6bb08508-68f1-4c30-a863-95b9aedaccf8
spec:
  maxAttempts: 3
  questionRef:
    name: long
status:
  answer: n is 0; n is 1; n is 2; and more in the full result.
  attemptCount: 1
  attempts:
  - job: long-68feb0d290-4ba696b79c
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:21Z'
    message: n is 0; n is 1; n is 2; and more in the full result.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: uploaded
  observedGeneration: 1
  record: 7c6e827d668632086f0ac70c43d666e8
  revision: ffd7a611dcec5d008c0ac00caa180f78
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T18:35:20Z'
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
    uid: f7c4324b-183a-470f-afb5-457203d94f2a
  resourceVersion: '825'
  uid: 1f7148f3-9cee-458f-9f25-599bbfdb0840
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
  - lastTransitionTime: '2027-01-02T18:35:20Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 80
  observedGeneration: 1
  record: a53ba43f34a6a867401884ee756422fd
  revision: 6d4b5c6332fa674506d61139fe931499
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T18:35:11Z'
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
    uid: 27d08017-4984-4fe0-ad0f-208f5a5436d2
  resourceVersion: '776'
  uid: ea7e8fa4-f5ff-4fcb-8191-5bbd6f1a5f0b
spec:
  maxAttempts: 3
  questionRef:
    name: plants-22f6cbab50
status:
  answer: There are 80.
  attemptCount: 1
  attempts:
  - job: plants-22f6cbab50-735feddc43-28bccc2649
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:16Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 80
  observedGeneration: 1
  record: 3009b3722d7071b198d8d464784e9514
  revision: 6d4b5c6332fa674506d61139fe931499
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T18:35:11Z'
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
    uid: 7e515a34-aeff-4b61-bb43-39515af8015d
  resourceVersion: '775'
  uid: cc3835fe-62d6-4664-aa65-3ff609b29fc5
spec:
  maxAttempts: 3
  questionRef:
    name: plants-62e20534c6
status:
  answer: 'Mean height is highest where soil is compost: 38.36, against 30.73 for
    the rest.'
  attemptCount: 1
  attempts:
  - job: plants-62e20534c6-d2f50f104f-11c9f12385
    language: recipe
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:16Z'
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
  record: e21bbfd9c931334ae4db63ceb6286381
  revision: 6d4b5c6332fa674506d61139fe931499
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-02T18:35:11Z'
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
    uid: 2d20abf2-81d1-456e-bacb-21b5e4fa598e
  resourceVersion: '777'
  uid: 40d24b97-d9af-4637-8f77-72608acd2bb6
spec:
  maxAttempts: 3
  questionRef:
    name: plants-b5fdc157ab
status:
  answer: water has a mean of 5.23 and a median of 5.50; the middle half lies between
    3.69 and 6.86.
  attemptCount: 1
  attempts:
  - job: plants-b5fdc157ab-c5c2367615-038650d708
    language: recipe
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:16Z'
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
  record: f17b1344465739a9cbaaa2cc5a28b258
  revision: 6d4b5c6332fa674506d61139fe931499
---
apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T18:35:10Z'
  finalizers:
  - sonde.dev/record
  generation: 1
  name: plants
  namespace: stored-0-1-0
  resourceVersion: '952'
  uid: c6c4c5b9-1fc5-4098-84a5-47ddb9fffb50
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
  - lastTransitionTime: '2027-01-02T18:35:26Z'
    message: the report is built, with 6 of 7 questions answered
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  lastChange:
    at: '2027-01-02T18:35:15Z'
    count: 1
    material: true
  model: scripted
  observedGeneration: 1
  questions:
    answered: 6
    failed: 1
    total: 7
  report:
    revision: cbeb6b63fcca62db4baa7c10768d0af6
  snapshot:
    checkedAt: '2027-01-02T18:35:15Z'
    columns: 3
    readAt: '2027-01-02T18:35:15Z'
    revision: 6d4b5c6332fa674506d61139fe931499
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
  creationTimestamp: '2027-01-02T18:35:10Z'
  finalizers:
  - sonde.dev/record
  generation: 1
  name: uploaded
  namespace: stored-0-1-0
  resourceVersion: '856'
  uid: d13805f9-0871-42f9-9728-df77f6aeeebf
spec:
  model: none
  questions:
    count: 0
    maxAttempts: 3
    memory: true
  source:
    upload:
      id: 575a24b8-7fae-4c87-996d-77e8cb507868
status:
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:21Z'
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
    revision: 5c874cd457a717fcd22d5ca74b6135d6
  snapshot:
    checkedAt: '2027-01-02T18:35:11Z'
    columns: 1
    readAt: '2027-01-02T18:35:11Z'
    revision: ffd7a611dcec5d008c0ac00caa180f78
    rows: 510
    tables: 1
  suggestions:
  - How is n distributed?
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T18:35:20Z'
  generation: 1
  name: corrected
  namespace: stored-0-1-0
  resourceVersion: '903'
  uid: c3095f5a-eafa-40de-9cf7-e15748b77eef
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  question: Which soil grows the tallest?
status:
  answer: The tallest grow in compost.
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:24Z'
    message: The tallest grow in compost.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    mean: 38.36296296296296
    top: compost
  observedGeneration: 1
  record: a25691404b70a37b63e08ac47c17e28c
  revision: 6d4b5c6332fa674506d61139fe931499
  runRef:
    name: corrected-ab0923d4b4
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T18:35:20Z'
  generation: 1
  name: failed
  namespace: stored-0-1-0
  resourceVersion: '875'
  uid: 4d9a259d-75ad-401d-b3eb-2814d9c866ee
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  program:
    python: result = len(df) / 0
  question: What is a plant over nothing?
status:
  conditions:
  - lastTransitionTime: '2027-01-02T18:35:20Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-02T18:35:23Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'True'
    type: Stalled
  observedGeneration: 1
  record: 11715cd8d12f830199fea776ec8a539a
  revision: 6d4b5c6332fa674506d61139fe931499
  runRef:
    name: failed-1e30e183dd
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T18:35:20Z'
  generation: 1
  name: following
  namespace: stored-0-1-0
  resourceVersion: '929'
  uid: 3f88c8f4-8b34-4f43-ac92-c7cb42e19741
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
  - lastTransitionTime: '2027-01-02T18:35:25Z'
    message: n is 38.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    n: 38
  observedGeneration: 1
  record: a7c2a8de3dcd9e15d94e3383e6ac1511
  revision: 6d4b5c6332fa674506d61139fe931499
  runRef:
    name: following-d6e5f0f6fb
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T18:35:20Z'
  generation: 1
  name: long
  namespace: stored-0-1-0
  resourceVersion: '854'
  uid: fc0d6b19-6db8-4af9-9483-6e1604e9915c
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
  - lastTransitionTime: '2027-01-02T18:35:21Z'
    message: n is 0; n is 1; n is 2; and more in the full result.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  observedGeneration: 1
  record: 7c6e827d668632086f0ac70c43d666e8
  revision: ffd7a611dcec5d008c0ac00caa180f78
  runRef:
    name: long-68feb0d290
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-02T18:35:20Z'
  generation: 1
  name: missed
  namespace: stored-0-1-0
  resourceVersion: '837'
  uid: f7c4324b-183a-470f-afb5-457203d94f2a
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
  - lastTransitionTime: '2027-01-02T18:35:20Z'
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
  record: a53ba43f34a6a867401884ee756422fd
  revision: 6d4b5c6332fa674506d61139fe931499
  runRef:
    name: missed-44dc3a14da
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-02T18:35:11Z'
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
    uid: c6c4c5b9-1fc5-4098-84a5-47ddb9fffb50
  resourceVersion: '779'
  uid: 27d08017-4984-4fe0-ad0f-208f5a5436d2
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
  - lastTransitionTime: '2027-01-02T18:35:16Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    n: 80
  observedGeneration: 1
  record: 3009b3722d7071b198d8d464784e9514
  revision: 6d4b5c6332fa674506d61139fe931499
  runRef:
    name: plants-22f6cbab50-735feddc43
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-02T18:35:11Z'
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
    uid: c6c4c5b9-1fc5-4098-84a5-47ddb9fffb50
  resourceVersion: '780'
  uid: 7e515a34-aeff-4b61-bb43-39515af8015d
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
  - lastTransitionTime: '2027-01-02T18:35:16Z'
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
  record: e21bbfd9c931334ae4db63ceb6286381
  revision: 6d4b5c6332fa674506d61139fe931499
  runRef:
    name: plants-62e20534c6-d2f50f104f
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-02T18:35:11Z'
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
    uid: c6c4c5b9-1fc5-4098-84a5-47ddb9fffb50
  resourceVersion: '778'
  uid: 2d20abf2-81d1-456e-bacb-21b5e4fa598e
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
  - lastTransitionTime: '2027-01-02T18:35:16Z'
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
  record: f17b1344465739a9cbaaa2cc5a28b258
  revision: 6d4b5c6332fa674506d61139fe931499
  runRef:
    name: plants-b5fdc157ab-c5c2367615
