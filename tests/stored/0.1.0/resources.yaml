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
  creationTimestamp: '2027-01-04T18:51:20Z'
  name: plants
  namespace: stored-0-1-0
  resourceVersion: '639'
  uid: 57b45ba9-2e4c-499a-bbc0-a04e115fdc10
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T18:51:29Z'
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
    uid: 362c1566-5a12-477b-b540-a7457b4346d5
  resourceVersion: '956'
  uid: 6cf87fd9-995c-4de1-986f-4360ec2ee370
spec:
  maxAttempts: 3
  questionRef:
    name: corrected
status:
  answer: The tallest grow in compost.
  attemptCount: 2
  attempts:
  - job: corrected-ab0923d4b4-b7a4aa0d5e
    language: python
    message: there is no column 'length'; the columns are 'soil', 'height', 'water'
    number: 1
    reason: UnknownColumn
    traceback: "Traceback (most recent call last):\n  File \"program.py\", line 1,\
      \ in <module>\n    means = df.groupby('soil')['length'].mean()\n  File \"pandas/core/base.py\"\
      , line 241, in __getitem__\n    raise KeyError(f\"Column not found: {key}\"\
      )\nKeyError: 'Column not found: length'"
  - job: corrected-ab0923d4b4-e0ea42043a
    language: python
    number: 2
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:31Z'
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
  record: 7e41134dbbc4b4e9bf62d13a863c16c9
  revision: a5970758c99cb13e6664eb12fd0ce3ac
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T18:51:29Z'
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
    uid: 6b465942-56eb-4b85-8893-02898b14fbb3
  resourceVersion: '934'
  uid: 65102971-eace-4c02-b475-d6574bdfd758
spec:
  maxAttempts: 3
  questionRef:
    name: failed
status:
  attemptCount: 1
  attempts:
  - job: failed-1e30e183dd-ca6c7b9436
    language: python
    message: 'ZeroDivisionError: division by zero'
    number: 1
    reason: RuntimeError
    traceback: "Traceback (most recent call last):\n  File \"program.py\", line 1,\
      \ in <module>\n    result = len(df) / 0\nZeroDivisionError: division by zero"
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:29Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-04T18:51:30Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'True'
    type: Stalled
  dataset: plants
  observedGeneration: 1
  record: 49f19e896d4a860ae345d59db5e33f05
  revision: a5970758c99cb13e6664eb12fd0ce3ac
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T18:51:29Z'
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
    uid: 7dda7cfb-8aef-487d-b8fe-89ff9ec19c54
  resourceVersion: '987'
  uid: 7cd9b381-2794-4726-b6e7-8409914a24a3
spec:
  maxAttempts: 3
  questionRef:
    name: following
status:
  answer: n is 38.
  attemptCount: 1
  attempts:
  - job: following-d6e5f0f6fb-f0f508a0ff
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:32Z'
    message: n is 38.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 38
  observedGeneration: 1
  record: 3591f7ef030993b5e36344d331e8ca3a
  revision: a5970758c99cb13e6664eb12fd0ce3ac
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T18:51:29Z'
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
    uid: 27d8bee4-f8a8-4400-bf12-938cd837fcf0
  resourceVersion: '925'
  uid: c635874a-12bf-46e6-a351-fafc775aca90
spec:
  maxAttempts: 3
  questionRef:
    name: long
status:
  answer: n is 0; n is 1; n is 2; and more in the full result.
  attemptCount: 1
  attempts:
  - job: long-68feb0d290-dc3556d872
    language: sql
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:30Z'
    message: n is 0; n is 1; n is 2; and more in the full result.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: uploaded
  observedGeneration: 1
  record: 78d4c62a789a8f1fe05e64e8e72f7041
  revision: 0f9215c5e7a09510f60afa113e6658de
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T18:51:29Z'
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
    uid: 1ac67a35-2cfb-4aca-91d4-57ed5e48edac
  resourceVersion: '891'
  uid: 260a33cf-7160-464a-9b80-45aad9a22df3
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
  - lastTransitionTime: '2027-01-04T18:51:29Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 80
  observedGeneration: 1
  record: 8352fdd2064eae8c1b8f96e2f3648abc
  revision: a5970758c99cb13e6664eb12fd0ce3ac
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T18:51:28Z'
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
    uid: 89268f25-3aed-4ea8-9045-ddae48aedd61
  resourceVersion: '845'
  uid: ff1ce6f7-81d2-4962-993a-7b0eee47dd30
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
  - lastTransitionTime: '2027-01-04T18:51:28Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  dataset: plants
  facts:
    n: 80
  observedGeneration: 1
  record: cbf231424831a6e83352b6f60bbd3e54
  revision: a5970758c99cb13e6664eb12fd0ce3ac
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T18:51:21Z'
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
    uid: 50d2ca0c-f323-4fd0-96b1-27f9942fc545
  resourceVersion: '812'
  uid: 5cc48804-1964-4b12-9875-58392951e08a
spec:
  maxAttempts: 3
  questionRef:
    name: plants-62e20534c6
status:
  answer: 'Mean height is highest where soil is compost: 38.36, against 30.73 for
    the rest.'
  attemptCount: 1
  attempts:
  - job: plants-62e20534c6-d2f50f104f-cf3f1b3c2c
    language: recipe
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:25Z'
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
  record: c5b2e2dd38c7bf5b329198851cbf8e98
  revision: a5970758c99cb13e6664eb12fd0ce3ac
---
apiVersion: sonde.dev/v1alpha1
kind: AnalysisRun
metadata:
  creationTimestamp: '2027-01-04T18:51:21Z'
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
    uid: bf52a4d0-03e8-44cd-9ba3-7f3c983d6bae
  resourceVersion: '821'
  uid: da8cdc66-efd9-4179-8cee-6035f931541f
spec:
  maxAttempts: 3
  questionRef:
    name: plants-b5fdc157ab
status:
  answer: water has a mean of 5.23 and a median of 5.50; the middle half lies between
    3.69 and 6.86.
  attemptCount: 1
  attempts:
  - job: plants-b5fdc157ab-c5c2367615-d7f4f1e535
    language: recipe
    number: 1
    reason: Succeeded
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:25Z'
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
  record: 5d94f518fb38076cd0334ef9196948a4
  revision: a5970758c99cb13e6664eb12fd0ce3ac
---
apiVersion: sonde.dev/v1alpha1
kind: Dataset
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T18:51:20Z'
  finalizers:
  - sonde.dev/record
  generation: 1
  name: plants
  namespace: stored-0-1-0
  resourceVersion: '1010'
  uid: b0fe3855-65ad-44fe-a2f8-d7768f21fbfa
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
  - lastTransitionTime: '2027-01-04T18:51:33Z'
    message: the report is built, with 6 of 7 questions answered
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  lastChange:
    at: '2027-01-04T18:51:24Z'
    count: 1
    material: true
  model: scripted
  observedGeneration: 1
  questions:
    answered: 6
    failed: 1
    total: 7
  report:
    revision: 46bb1fd0d7712ed1b6eb16dba141a963
  snapshot:
    checkedAt: '2027-01-04T18:51:24Z'
    columns: 3
    readAt: '2027-01-04T18:51:24Z'
    revision: a5970758c99cb13e6664eb12fd0ce3ac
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
  creationTimestamp: '2027-01-04T18:51:21Z'
  finalizers:
  - sonde.dev/record
  generation: 1
  name: uploaded
  namespace: stored-0-1-0
  resourceVersion: '929'
  uid: cca75d6c-1dd5-4c3d-b120-1fcf611388de
spec:
  model: none
  questions:
    count: 0
    maxAttempts: 3
    memory: true
  source:
    upload:
      id: 8f7347e5-9d8f-4ad9-bf33-cce7779b0d47
status:
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:30Z'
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
    revision: f4781e1ca9c4bdb5393f97eb44c05bae
  snapshot:
    checkedAt: '2027-01-04T18:51:22Z'
    columns: 1
    readAt: '2027-01-04T18:51:22Z'
    revision: 0f9215c5e7a09510f60afa113e6658de
    rows: 510
    tables: 1
  suggestions:
  - How is n distributed?
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T18:51:29Z'
  generation: 1
  name: corrected
  namespace: stored-0-1-0
  resourceVersion: '957'
  uid: 362c1566-5a12-477b-b540-a7457b4346d5
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  question: Which soil grows the tallest?
status:
  answer: The tallest grow in compost.
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:31Z'
    message: The tallest grow in compost.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    mean: 38.36296296296296
    top: compost
  observedGeneration: 1
  record: 7e41134dbbc4b4e9bf62d13a863c16c9
  revision: a5970758c99cb13e6664eb12fd0ce3ac
  runRef:
    name: corrected-ab0923d4b4
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T18:51:29Z'
  generation: 1
  name: failed
  namespace: stored-0-1-0
  resourceVersion: '936'
  uid: 6b465942-56eb-4b85-8893-02898b14fbb3
spec:
  datasetRef:
    name: plants
  maxAttempts: 3
  program:
    python: result = len(df) / 0
  question: What is a plant over nothing?
status:
  conditions:
  - lastTransitionTime: '2027-01-04T18:51:29Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'False'
    type: Ready
  - lastTransitionTime: '2027-01-04T18:51:30Z'
    message: "ZeroDivisionError: division by zero\nTraceback (most recent call last):\n\
      \  File \"program.py\", line 1, in <module>\n    result = len(df) / 0\nZeroDivisionError:\
      \ division by zero"
    observedGeneration: 1
    reason: RuntimeError
    status: 'True'
    type: Stalled
  observedGeneration: 1
  record: 49f19e896d4a860ae345d59db5e33f05
  revision: a5970758c99cb13e6664eb12fd0ce3ac
  runRef:
    name: failed-1e30e183dd
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T18:51:29Z'
  generation: 1
  name: following
  namespace: stored-0-1-0
  resourceVersion: '989'
  uid: 7dda7cfb-8aef-487d-b8fe-89ff9ec19c54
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
  - lastTransitionTime: '2027-01-04T18:51:32Z'
    message: n is 38.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    n: 38
  observedGeneration: 1
  record: 3591f7ef030993b5e36344d331e8ca3a
  revision: a5970758c99cb13e6664eb12fd0ce3ac
  runRef:
    name: following-d6e5f0f6fb
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T18:51:29Z'
  generation: 1
  name: long
  namespace: stored-0-1-0
  resourceVersion: '927'
  uid: 27d8bee4-f8a8-4400-bf12-938cd837fcf0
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
  - lastTransitionTime: '2027-01-04T18:51:30Z'
    message: n is 0; n is 1; n is 2; and more in the full result.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  observedGeneration: 1
  record: 78d4c62a789a8f1fe05e64e8e72f7041
  revision: 0f9215c5e7a09510f60afa113e6658de
  runRef:
    name: long-68feb0d290
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  annotations: {}
  creationTimestamp: '2027-01-04T18:51:29Z'
  generation: 1
  name: missed
  namespace: stored-0-1-0
  resourceVersion: '901'
  uid: 1ac67a35-2cfb-4aca-91d4-57ed5e48edac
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
  - lastTransitionTime: '2027-01-04T18:51:29Z'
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
  record: 8352fdd2064eae8c1b8f96e2f3648abc
  revision: a5970758c99cb13e6664eb12fd0ce3ac
  runRef:
    name: missed-44dc3a14da
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-04T18:51:28Z'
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
    uid: b0fe3855-65ad-44fe-a2f8-d7768f21fbfa
  resourceVersion: '847'
  uid: 89268f25-3aed-4ea8-9045-ddae48aedd61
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
  - lastTransitionTime: '2027-01-04T18:51:28Z'
    message: There are 80.
    observedGeneration: 1
    reason: Succeeded
    status: 'True'
    type: Ready
  facts:
    n: 80
  observedGeneration: 1
  record: cbf231424831a6e83352b6f60bbd3e54
  revision: a5970758c99cb13e6664eb12fd0ce3ac
  runRef:
    name: plants-22f6cbab50-735feddc43
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-04T18:51:21Z'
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
    uid: b0fe3855-65ad-44fe-a2f8-d7768f21fbfa
  resourceVersion: '816'
  uid: 50d2ca0c-f323-4fd0-96b1-27f9942fc545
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
  - lastTransitionTime: '2027-01-04T18:51:25Z'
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
  record: c5b2e2dd38c7bf5b329198851cbf8e98
  revision: a5970758c99cb13e6664eb12fd0ce3ac
  runRef:
    name: plants-62e20534c6-d2f50f104f
---
apiVersion: sonde.dev/v1alpha1
kind: ResearchQuestion
metadata:
  creationTimestamp: '2027-01-04T18:51:21Z'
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
    uid: b0fe3855-65ad-44fe-a2f8-d7768f21fbfa
  resourceVersion: '825'
  uid: bf52a4d0-03e8-44cd-9ba3-7f3c983d6bae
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
  - lastTransitionTime: '2027-01-04T18:51:25Z'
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
  record: 5d94f518fb38076cd0334ef9196948a4
  revision: a5970758c99cb13e6664eb12fd0ce3ac
  runRef:
    name: plants-b5fdc157ab-c5c2367615
