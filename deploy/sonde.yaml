# Generated from the chart by hack/manifest. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: sonde-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: sonde-postgres
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: sonde
      app.kubernetes.io/instance: "sonde"
      app.kubernetes.io/component: postgres
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: sonde
              app.kubernetes.io/instance: "sonde"
              app.kubernetes.io/component: operator
      ports:
        - {protocol: TCP, port: 5432}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sonde
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sonde-postgres
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sonde
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
data:
  settings.yaml: |
    namespace: "sonde-system"
    answersInStatus: true
    gateway:
      host: sonde-gateway.sonde-system.svc
      port: 8081
      podLabels:
        app.kubernetes.io/name: sonde
        app.kubernetes.io/instance: "sonde"
        app.kubernetes.io/component: operator
    web:
      maxUpload: 2Gi
      maxUploadsPerNamespace: 10Gi
    jobs:
      image: 'localhost/sonde-sandbox:0.1.0'
      allowed:
        nodeSelectorKeys: []
        priorityClassNames: []
        queueNames: []
        runtimeClassNames: []
        tolerationKeys: []
      caps:
        disk: 200Gi
        memory: 16Gi
        timeoutSeconds: 3600
      cpuLimit: "2"
      cpuRequest: 50m
      defaults:
        disk: 10Gi
        memory: 1Gi
        timeoutSeconds: 120
      imagePullPolicy: IfNotPresent
      keepSeconds: 10
      maxRunning: 32
      maxRunningPerNamespace: 16
      memoryRequest: 128Mi
      metadataIdentity: false
      sourceEgress:
      - to:
        - namespaceSelector: {}
        - ipBlock:
            cidr: 0.0.0.0/0
            except:
            - 169.254.0.0/16
        - ipBlock:
            cidr: ::/0
            except:
            - fe80::/10
            - fd00:ec2::254/128
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sonde-postgres
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
data:
  start.sh: |
    #!/usr/bin/env bash
    # Starts the bundled Postgres. It needs only the server's programs on the PATH, and none of an image's entrypoint.
    set -euo pipefail
    
    offline() { postgres --single -j -D "$1" -c exit_on_error=on -c log_min_error_statement=panic postgres >/dev/null; }
    
    # Made aside and then renamed, so that an interrupted first start leaves no half-made database.
    if [[ ! -d $PGDATA ]]; then
      rm -rf "$PGDATA.new"
      initdb -D "$PGDATA.new" --username sonde --auth scram-sha-256 --pwfile <(echo "$PASSWORD") \
        --encoding UTF8 --no-locale --no-instructions
      offline "$PGDATA.new" <<<'CREATE DATABASE sonde'
      printf '%s\n' 'local all all scram-sha-256' 'host all all all scram-sha-256' >"$PGDATA.new/pg_hba.conf"
      sync "$PGDATA.new/pg_hba.conf"
      mv "$PGDATA.new" "$PGDATA"
    fi
    
    # fsGroup can open the folder to the group, which Postgres refuses.
    chmod 700 "$PGDATA"
    # This container is the only server, so a lock is left from a crash, and its process ID may be in use again.
    rm -f "$PGDATA/postmaster.pid" /tmp/.s.PGSQL.*
    # The Secret is the authority, also when it was replaced or the volume was restored without it.
    offline "$PGDATA" <<<"ALTER ROLE sonde PASSWORD '${PASSWORD//\'/\'\'}'"
    unset PASSWORD
    
    exec postgres -c listen_addresses='*' -c unix_socket_directories=/tmp
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sonde-storage
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 20Gi
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: sonde-postgres
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: sonde
    app.kubernetes.io/name: sonde
    app.kubernetes.io/version: 0.1.0
  name: analysisruns.sonde.dev
spec:
  group: sonde.dev
  names:
    categories:
    - sonde
    kind: AnalysisRun
    plural: analysisruns
    shortNames:
    - srun
    singular: analysisrun
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.questionRef.name
      name: Question
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    - jsonPath: .status.attemptCount
      name: Attempts
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The work of answering one ResearchQuestion. Each attempt is one
          isolated Job.
        properties:
          spec:
            description: Which question to answer, and with how much effort.
            properties:
              cancel:
                description: Stop the run, unless it has ended.
                type: boolean
              limits:
                description: What each attempt may use. The default is the question's,
                  then the Dataset's.
                properties:
                  disk:
                    description: Scratch space for the source and its snapshot, such
                      as 20Gi.
                    nullable: true
                    pattern: ^[1-9][0-9]{0,6}(Mi|Gi)$
                    type: string
                  memory:
                    description: Memory, such as 512Mi or 2Gi.
                    nullable: true
                    pattern: ^[1-9][0-9]{0,6}(Mi|Gi)$
                    type: string
                  timeoutSeconds:
                    description: How long one program may run. Reading the source,
                      and waiting for a node or an image, do not count.
                    format: uint32
                    maximum: 86400
                    minimum: 1
                    nullable: true
                    type: integer
                type: object
              maxAttempts:
                default: 3
                description: How many programs are tried before the run stalls.
                format: uint8
                maximum: 10
                minimum: 1
                type: integer
              questionRef:
                description: The ResearchQuestion to answer.
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
            required:
            - questionRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: The attempts so far, and the answer.
            nullable: true
            properties:
              answer:
                description: The answer in words. Every number in it is a fact that
                  the program computed.
                nullable: true
                type: string
              attemptCount:
                description: The length of attempts.
                format: int64
                type: integer
              attempts:
                description: Each program that was tried, oldest first.
                items:
                  properties:
                    job:
                      description: The Job that ran the program. There is none if
                        it was rejected, or if a stored result was used.
                      nullable: true
                      type: string
                    language:
                      description: recipe, sql or python.
                      type: string
                    message:
                      description: What went wrong.
                      type: string
                    number:
                      description: Counted from 1.
                      format: int64
                      type: integer
                    reason:
                      description: Running, Succeeded, or the class of the failure.
                      type: string
                    traceback:
                      description: The end of the failure's traceback.
                      type: string
                  required:
                  - language
                  - number
                  - reason
                  type: object
                type: array
              conditions:
                description: Ready, and while that is false, either Reconciling (in
                  progress) or Stalled (needs a person).
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another. This should be when
                        the underlying condition changed.  If that is not known, then
                        using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon. For instance, if .metadata.generation
                        is currently 12, but the .status.conditions[x].observedGeneration
                        is 9, the condition is out of date with respect to the current
                        state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition. Producers
                        of specific condition types may define expected values and
                        meanings for this field, and whether the values are considered
                        a guaranteed API. The value should be a CamelCase string.
                        This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              dataset:
                description: The name of its question's Dataset.
                nullable: true
                type: string
              facts:
                description: The first 50 named values that the program computed.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              record:
                description: Names the run's record in Sonde's database.
                nullable: true
                type: string
              revision:
                description: The Dataset's status.snapshot.revision that this status
                  is about.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: AnalysisRun
        type: object
    selectableFields:
    - jsonPath: .spec.questionRef.name
    - jsonPath: .status.dataset
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    sonde.dev/service: sonde-system/sonde:http
  labels:
    app.kubernetes.io/instance: sonde
    app.kubernetes.io/name: sonde
    app.kubernetes.io/version: 0.1.0
  name: datasets.sonde.dev
spec:
  group: sonde.dev
  names:
    categories:
    - sonde
    kind: Dataset
    plural: datasets
    shortNames:
    - sds
    singular: dataset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    - jsonPath: .status.snapshot.rows
      name: Rows
      type: integer
    - jsonPath: .status.questions.answered
      name: Answered
      type: integer
    - jsonPath: .status.questions.failed
      name: Failed
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Data for Sonde to explore. It is Ready when its report is built.
        properties:
          spec:
            description: The data to explore, and how.
            properties:
              analyst:
                description: How the model goes about a question.
                properties:
                  descriptions:
                    default: true
                    description: Whether the model is shown the descriptions of tables
                      and columns.
                    type: boolean
                  route:
                    default: auto
                    description: With auto the model chooses a way to each answer.
                      With sql or python it starts in that language.
                    enum:
                    - auto
                    - sql
                    - python
                    type: string
                  sampleRows:
                    default: 0
                    description: How many rows of each table the model is shown.
                    format: uint8
                    maximum: 5
                    minimum: 0
                    type: integer
                  strategy:
                    default: script
                    description: Whether the model plans first, and whether its Python
                      is a script or a function.
                    enum:
                    - script
                    - function
                    - plannedScript
                    - plannedFunction
                    type: string
                type: object
              columns:
                description: Descriptions and overrides for single columns.
                items:
                  properties:
                    dateOrder:
                      description: Like reading.dateOrder, for this column.
                      enum:
                      - dayFirst
                      - monthFirst
                      - yearFirst
                      - null
                      nullable: true
                      type: string
                    decimal:
                      description: Like reading.decimal, for this column.
                      enum:
                      - point
                      - comma
                      - null
                      nullable: true
                      type: string
                    denominator:
                      description: For a ratio, the column that it was divided by.
                        Its means are weighted by that.
                      nullable: true
                      type: string
                    description:
                      description: What the column means. It appears in the report
                        and in prompts.
                      maxLength: 1024
                      nullable: true
                      type: string
                    exclude:
                      description: Leave the column out of every snapshot, output,
                        log and prompt.
                      type: boolean
                    measure:
                      description: What kind of measure the column is, and so whether
                        it may be summed.
                      enum:
                      - additive
                      - level
                      - ratio
                      - runningTotal
                      - weight
                      - null
                      nullable: true
                      type: string
                    name:
                      description: The column's name. A name that no table has is
                        an error.
                      type: string
                    notReal:
                      description: Values whose rows findings leave out, such as -999
                        or Total. With an empty list every value is real.
                      items:
                        type: string
                      maxItems: 20
                      nullable: true
                      type: array
                    nullValues:
                      description: Like reading.nullValues, for this column.
                      items:
                        type: string
                      maxItems: 50
                      nullable: true
                      type: array
                    references:
                      description: The key that this column refers to, as table.column;
                        or none.
                      nullable: true
                      type: string
                    role:
                      description: How the analyst uses the column.
                      enum:
                      - id
                      - measure
                      - category
                      - time
                      - text
                      - constant
                      - null
                      nullable: true
                      type: string
                    table:
                      description: The column's table. The default is every table
                        that has the name.
                      nullable: true
                      type: string
                    type:
                      description: Read the column as this type, and refuse the file
                        if a value does not fit.
                      enum:
                      - integer
                      - float
                      - boolean
                      - string
                      - date
                      - datetime
                      - null
                      nullable: true
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 2000
                type: array
              description:
                description: What the data is about. It appears in the report and
                  in prompts.
                maxLength: 4096
                nullable: true
                type: string
              entity:
                description: The column that names what has one row for each time,
                  such as a country; or none, if every row is independent.
                nullable: true
                type: string
              goal:
                description: What you want to learn, in your own words. Findings about
                  what it names rank higher.
                maxLength: 2000
                nullable: true
                type: string
              jobs:
                description: Where the Jobs run, within what the administrator allows.
                properties:
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: Node labels, added to the administrator's.
                    type: object
                  priorityClassName:
                    description: A PriorityClass in place of the administrator's.
                    nullable: true
                    type: string
                  queueName:
                    description: The Kueue LocalQueue that admits the Jobs.
                    maxLength: 63
                    minLength: 1
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  runtimeClassName:
                    description: A RuntimeClass in place of the administrator's.
                    nullable: true
                    type: string
                  tolerations:
                    description: Taints to tolerate, added to the administrator's.
                    items:
                      description: The pod this Toleration is attached to tolerates
                        any taint that matches the triple <key,value,effect> using
                        the matching operator <operator>.
                      properties:
                        effect:
                          description: Effect indicates the taint effect to match.
                            Empty means match all taint effects. When specified, allowed
                            values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: Key is the taint key that the toleration applies
                            to. Empty means match all taint keys. If the key is empty,
                            operator must be Exists; this combination means to match
                            all values and all keys.
                          type: string
                        operator:
                          description: Operator represents a key's relationship to
                            the value. Valid operators are Exists and Equal. Defaults
                            to Equal. Exists is equivalent to wildcard for value,
                            so that a pod can tolerate all taints of a particular
                            category.
                          type: string
                        tolerationSeconds:
                          description: TolerationSeconds represents the period of
                            time the toleration (which must be of effect NoExecute,
                            otherwise this field is ignored) tolerates the taint.
                            By default, it is not set, which means tolerate the taint
                            forever (do not evict). Zero and negative values will
                            be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: Value is the taint value the toleration matches
                            to. If the operator is Exists, the value should be empty,
                            otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 20
                    type: array
                type: object
              keepIncompletePeriods:
                description: Use periods that the data covers only in part, or with
                  fewer entities, for trends and spikes too.
                type: boolean
              limits:
                description: What the ingest Job and each attempt may use.
                properties:
                  disk:
                    description: Scratch space for the source and its snapshot, such
                      as 20Gi.
                    nullable: true
                    pattern: ^[1-9][0-9]{0,6}(Mi|Gi)$
                    type: string
                  memory:
                    description: Memory, such as 512Mi or 2Gi.
                    nullable: true
                    pattern: ^[1-9][0-9]{0,6}(Mi|Gi)$
                    type: string
                  timeoutSeconds:
                    description: How long one program may run. Reading the source,
                      and waiting for a node or an image, do not count.
                    format: uint32
                    maximum: 86400
                    minimum: 1
                    nullable: true
                    type: integer
                type: object
              model:
                description: The name of one of the administrator's model providers,
                  or none. The default is the administrator's.
                maxLength: 63
                minLength: 1
                nullable: true
                type: string
              questions:
                default:
                  count: 10
                  maxAttempts: 3
                  memory: true
                description: The questions that Sonde asks by itself.
                properties:
                  count:
                    default: 10
                    description: The most questions to ask. With 0 the data is only
                      profiled.
                    format: uint8
                    maximum: 50
                    minimum: 0
                    type: integer
                  maxAttempts:
                    default: 3
                    description: How many programs are tried for each.
                    format: uint8
                    maximum: 10
                    minimum: 1
                    type: integer
                  memory:
                    default: true
                    description: Whether a model that proposes questions is shown
                      insights from similar Datasets of this namespace.
                    type: boolean
                  mute:
                    description: Findings not to ask about again, each by its id in
                      the report or by its question.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                type: object
              reading:
                description: Overrides for decisions that Sonde otherwise makes, and
                  notes, by itself.
                properties:
                  dateOrder:
                    description: Whether 01/02/2024 is in February (dayFirst) or January
                      (monthFirst); yearFirst reads 24/02/01.
                    enum:
                    - dayFirst
                    - monthFirst
                    - yearFirst
                    - null
                    nullable: true
                    type: string
                  decimal:
                    description: Whether 1,234.5 (point) or 1.234,5 (comma) is how
                      numbers are written.
                    enum:
                    - point
                    - comma
                    - null
                    nullable: true
                    type: string
                  delimiter:
                    description: The character between fields.
                    maxLength: 1
                    minLength: 1
                    nullable: true
                    type: string
                  encoding:
                    description: The text encoding, such as utf-8, windows-1252 or
                      shift_jis.
                    nullable: true
                    type: string
                  footerRows:
                    description: How many rows at the end are totals or footnotes
                      and not data. With 0 every row is kept.
                    format: uint16
                    maximum: 1000
                    minimum: 0
                    nullable: true
                    type: integer
                  format:
                    description: The file's format. The default goes by its first
                      bytes.
                    enum:
                    - csv
                    - json
                    - excel
                    - parquet
                    - sqlite
                    - null
                    nullable: true
                    type: string
                  headerLine:
                    description: The line that holds the column names, counted from
                      1. With 0 the file has no header.
                    format: uint16
                    maximum: 1000
                    minimum: 0
                    nullable: true
                    type: integer
                  nullValues:
                    description: The only spellings of a missing value, beside the
                      empty cell.
                    items:
                      type: string
                    maxItems: 50
                    nullable: true
                    type: array
                  padShortRows:
                    description: Read a row with too few fields as if its last fields
                      were empty, instead of refusing the file.
                    type: boolean
                  showSensitiveValues:
                    description: Show values that look like contact details, or card
                      or identity numbers, in profiles and prompts.
                    type: boolean
                  tables:
                    description: The sheets, database tables or JSON arrays to read.
                      The default is all of them.
                    items:
                      type: string
                    maxItems: 1000
                    type: array
                type: object
              refreshInterval:
                description: How often to look for a change in the source, such as
                  15m or 24h. Unchanged data costs one short Job.
                maxLength: 20
                nullable: true
                pattern: ^([0-9]{1,6}(s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: the interval is at least 5s
                  rule: duration(self) >= duration('5s')
              source:
                description: 'Where the data is: exactly one of configMap, url, volume,
                  postgres and upload.'
                properties:
                  configMap:
                    description: A file kept in a ConfigMap, as text or binary data.
                    nullable: true
                    properties:
                      key:
                        description: The file's key. Without its extension, it names
                          the table.
                        maxLength: 253
                        minLength: 1
                        pattern: ^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$
                        type: string
                      name:
                        description: The ConfigMap's name.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  postgres:
                    description: Tables of a Postgres database, or one query's result,
                      read in one transaction.
                    nullable: true
                    properties:
                      live:
                        description: Run each question's SQL on the database itself,
                          read-only and never cached. Recipes and Python use the snapshot.
                        type: boolean
                      query:
                        description: A query whose result is the one table.
                        maxLength: 65536
                        minLength: 1
                        nullable: true
                        type: string
                      secretRef:
                        description: A Secret with a connection URL under the key
                          url, uri or DATABASE_URL.
                        properties:
                          name:
                            description: The object's name.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      tables:
                        description: The tables to read, as name or schema.name. The
                          default is every table that the role may read.
                        items:
                          type: string
                        maxItems: 1000
                        type: array
                    required:
                    - secretRef
                    type: object
                    x-kubernetes-validations:
                    - message: set tables or query, not both
                      rule: '!(has(self.tables) && has(self.query))'
                    - message: live goes with tables, not with query
                      rule: '!(has(self.live) && self.live && has(self.query))'
                  secretRef:
                    description: The URL's credentials and settings, under keys such
                      as AWS_ACCESS_KEY_ID, AWS_ENDPOINT_URL or AUTHORIZATION.
                    nullable: true
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  serviceAccountName:
                    description: A ServiceAccount whose cloud identity may read the
                      URL.
                    maxLength: 253
                    minLength: 1
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  upload:
                    description: A file that was sent to this namespace through the
                      web app, the API or `sonde upload`.
                    nullable: true
                    properties:
                      id:
                        description: What the upload was answered with.
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - id
                    type: object
                  url:
                    description: A file at an https URL, or a file, folder or glob
                      at an s3, gs or az URL.
                    maxLength: 4096
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: the scheme is https, http, s3, gs or az
                      rule: self.matches('^(https?|s3|gs|az)://[^/]')
                    - message: put passwords in secretRef, not in the URL
                      rule: '!self.matches(''^[a-z0-9]+://[^/]*:[^/]*@'')'
                  volume:
                    description: A file, folder or glob on a PersistentVolumeClaim,
                      which is mounted read-only.
                    nullable: true
                    properties:
                      claimName:
                        description: The PersistentVolumeClaim's name.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      path:
                        description: A path from the volume's root.
                        maxLength: 1024
                        minLength: 1
                        type: string
                        x-kubernetes-validations:
                        - message: the path is relative and has no ..
                          rule: '!self.matches(''^/|(^|/)[.][.](/|$)'')'
                    required:
                    - claimName
                    - path
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of configMap, url, volume, postgres and
                    upload
                  rule: '[has(self.configMap), has(self.url), has(self.volume), has(self.postgres),
                    has(self.upload)].exists_one(given, given)'
                - message: secretRef and serviceAccountName go with url
                  rule: has(self.url) || !(has(self.secretRef) || has(self.serviceAccountName))
              suspend:
                description: Start no read, Job or model call. The answers and the
                  report stay.
                type: boolean
              target:
                description: The column that matters most. The report opens with what
                  drives it.
                nullable: true
                type: string
              time:
                description: The column that says when each row happened, or none.
                nullable: true
                type: string
            required:
            - source
            type: object
          status:
            default:
              observedGeneration: -1
            description: How far the exploration has come.
            nullable: true
            properties:
              conditions:
                description: Ready, and while that is false, either Reconciling (in
                  progress) or Stalled (needs a person).
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another. This should be when
                        the underlying condition changed.  If that is not known, then
                        using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon. For instance, if .metadata.generation
                        is currently 12, but the .status.conditions[x].observedGeneration
                        is 9, the condition is out of date with respect to the current
                        state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition. Producers
                        of specific condition types may define expected values and
                        meanings for this field, and whether the values are considered
                        a guaranteed API. The value should be a CamelCase string.
                        This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastChange:
                description: When the data last differed from the read before. The
                  report says how.
                nullable: true
                properties:
                  at:
                    description: When the new data was read.
                    format: date-time
                    type: string
                  count:
                    description: The number of differences.
                    format: int64
                    type: integer
                  material:
                    description: Whether it gave an Event and a message to the webhook.
                    type: boolean
                required:
                - at
                - count
                - material
                type: object
              model:
                description: The model provider that answers its questions.
                nullable: true
                type: string
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              questions:
                description: All questions about this Dataset, Sonde's and people's.
                nullable: true
                properties:
                  answered:
                    description: How many have an answer.
                    format: int64
                    type: integer
                  failed:
                    description: How many are stalled.
                    format: int64
                    type: integer
                  total:
                    description: The number of questions.
                    format: int64
                    type: integer
                required:
                - answered
                - failed
                - total
                type: object
              report:
                description: The last report that was built. Fetch it with `sonde
                  report`.
                nullable: true
                properties:
                  revision:
                    description: Changes whenever the report does.
                    type: string
                required:
                - revision
                type: object
              snapshot:
                description: The data as it was read for the current spec.
                nullable: true
                properties:
                  checkedAt:
                    description: When a check last found the source unchanged.
                    format: date-time
                    type: string
                  columns:
                    description: The number of columns, in all tables.
                    format: int64
                    type: integer
                  readAt:
                    description: When these rows were first read.
                    format: date-time
                    type: string
                  revision:
                    description: Names the snapshot together with the settings that
                      answers depend on.
                    type: string
                  rows:
                    description: The number of rows, in all tables.
                    format: int64
                    type: integer
                  tables:
                    description: The number of tables.
                    format: int64
                    type: integer
                required:
                - checkedAt
                - columns
                - readAt
                - revision
                - rows
                - tables
                type: object
              suggestions:
                description: Up to four questions to start from. They need no model.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        title: Dataset
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/instance: sonde
    app.kubernetes.io/name: sonde
    app.kubernetes.io/version: 0.1.0
  name: researchquestions.sonde.dev
spec:
  group: sonde.dev
  names:
    categories:
    - sonde
    kind: ResearchQuestion
    plural: researchquestions
    shortNames:
    - srq
    singular: researchquestion
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.datasetRef.name
      name: Dataset
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.question
      name: Question
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A question about a Dataset, from Sonde or from a person. It is
          Ready when it has an answer.
        properties:
          spec:
            description: What to find out, and about which Dataset.
            properties:
              category:
                description: What kind of question it is, such as comparison or trend.
                maxLength: 63
                nullable: true
                type: string
              columns:
                description: The columns that it is about, as a hint for the model.
                items:
                  type: string
                maxItems: 20
                type: array
              datasetRef:
                description: The Dataset to ask.
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              expect:
                description: What must be true of the answer. A miss stalls the question,
                  so that a pipeline can wait on its data.
                items:
                  description: Something that must be true of an answer.
                  properties:
                    message:
                      description: What to say when the rule is false. The default
                        is the rule.
                      maxLength: 500
                      minLength: 1
                      nullable: true
                      type: string
                    rule:
                      description: CEL over `facts` and the result table's number
                        of `rows`, such as facts.late_share < 0.05. It has no macros.
                      maxLength: 500
                      minLength: 1
                      type: string
                    warnOnly:
                      description: A miss is reported, and the question is Ready all
                        the same.
                      type: boolean
                  required:
                  - rule
                  type: object
                maxItems: 20
                type: array
              followUp:
                description: An earlier question about the same Dataset that this
                  one follows on from.
                nullable: true
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              limits:
                description: What each attempt may use. The default is the Dataset's.
                properties:
                  disk:
                    description: Scratch space for the source and its snapshot, such
                      as 20Gi.
                    nullable: true
                    pattern: ^[1-9][0-9]{0,6}(Mi|Gi)$
                    type: string
                  memory:
                    description: Memory, such as 512Mi or 2Gi.
                    nullable: true
                    pattern: ^[1-9][0-9]{0,6}(Mi|Gi)$
                    type: string
                  timeoutSeconds:
                    description: How long one program may run. Reading the source,
                      and waiting for a node or an image, do not count.
                    format: uint32
                    maximum: 86400
                    minimum: 1
                    nullable: true
                    type: integer
                type: object
              maxAttempts:
                default: 3
                description: How many programs are tried.
                format: uint8
                maximum: 10
                minimum: 1
                type: integer
              program:
                description: 'Your own program, in place of a written one: exactly
                  one of recipe, sql and python. It is never rewritten.'
                nullable: true
                oneOf:
                - required:
                  - recipe
                - required:
                  - sql
                - required:
                  - python
                properties:
                  python:
                    description: A script that sees `tables` and `df`, and sets `result`
                      or defines `analyze(df)`.
                    maxLength: 65536
                    minLength: 1
                    type: string
                  recipe:
                    description: A typed description of an analysis, run by Sonde's
                      own code.
                    oneOf:
                    - required:
                      - describe
                    - required:
                      - share
                    - required:
                      - outliers
                    - required:
                      - words
                    - required:
                      - duplicates
                    - required:
                      - compare
                    - required:
                      - associate
                    - required:
                      - correlate
                    - required:
                      - within
                    - required:
                      - interact
                    - required:
                      - trend
                    - required:
                      - spike
                    - required:
                      - season
                    - required:
                      - drivers
                    properties:
                      associate:
                        description: How two categories go together.
                        properties:
                          by:
                            description: The column whose values are the groups.
                            type: string
                          column:
                            description: The column whose shares are compared.
                            type: string
                        required:
                        - by
                        - column
                        type: object
                      clusters:
                        description: Columns whose rows with one value may resemble
                          each other. Tests and intervals allow for that.
                        items:
                          type: string
                        maxItems: 5
                        type: array
                      compare:
                        description: How the mean of a measure, or a rate, differs
                          between groups.
                        properties:
                          by:
                            description: The column whose values are the groups.
                            type: string
                          holding:
                            description: A likely confounder. The result says how
                              much of the difference is left with it held equal.
                            nullable: true
                            type: string
                          measure:
                            description: A numeric or boolean column.
                            type: string
                          minRows:
                            description: Groups with fewer rows are not named as highest
                              or lowest.
                            format: uint16
                            maximum: 65535
                            minimum: 0
                            type: integer
                        required:
                        - by
                        - measure
                        type: object
                      correlate:
                        description: 'How one measure follows another: in a line,
                          a curve or a step.'
                        properties:
                          holding:
                            description: A likely confounder. The result says how
                              much of the relation is left with it held equal.
                            nullable: true
                            type: string
                          x:
                            description: A numeric column.
                            type: string
                          "y":
                            description: A numeric or boolean column.
                            type: string
                        required:
                        - x
                        - "y"
                        type: object
                      count:
                        description: Each row stands for as many cases as this column
                          says.
                        nullable: true
                        type: string
                      derive:
                        description: Columns to compute first. The other fields may
                          name them like any column.
                        items:
                          description: 'A column that a recipe computes: a name, and
                            exactly one formula.'
                          oneOf:
                          - required:
                            - daysBetween
                          - required:
                            - isBefore
                          - required:
                            - product
                          - required:
                            - ratio
                          - required:
                            - isMissing
                          - required:
                            - equals
                          - required:
                            - repeats
                          - required:
                            - rowsPer
                          - required:
                            - latest
                          - required:
                            - lookup
                          - required:
                            - hasNo
                          properties:
                            daysBetween:
                              description: The days from the first of two time columns
                                to the second.
                              items:
                                type: string
                              maxItems: 2
                              minItems: 2
                              type: array
                            equals:
                              description: Whether a column has a given value.
                              properties:
                                column:
                                  description: The column's name.
                                  type: string
                                is:
                                  description: The value, as text.
                                  type: string
                              required:
                              - column
                              - is
                              type: object
                            hasNo:
                              description: Whether no row of another table refers
                                to this one.
                              properties:
                                from:
                                  description: The column in this table.
                                  type: string
                                table:
                                  description: The other table.
                                  type: string
                                to:
                                  description: The column in the other table.
                                  type: string
                              required:
                              - from
                              - table
                              - to
                              type: object
                            isBefore:
                              description: Whether the first of two time columns is
                                on an earlier day than the second.
                              items:
                                type: string
                              maxItems: 2
                              minItems: 2
                              type: array
                            isMissing:
                              description: Whether this column has no value.
                              type: string
                            latest:
                              description: The last value of a running total, the
                                first of two columns, for the entity in the second.
                              items:
                                type: string
                              maxItems: 2
                              minItems: 2
                              type: array
                            lookup:
                              description: A column of the row that this one refers
                                to, over one or more many-to-one keys.
                              properties:
                                column:
                                  description: The column to take from the last table.
                                  type: string
                                via:
                                  description: The keys to follow, in order.
                                  items:
                                    description: Rows of this table and of another
                                      go together where two columns are equal.
                                    properties:
                                      from:
                                        description: The column in this table.
                                        type: string
                                      table:
                                        description: The other table.
                                        type: string
                                      to:
                                        description: The column in the other table.
                                        type: string
                                    required:
                                    - from
                                    - table
                                    - to
                                    type: object
                                  maxItems: 5
                                  minItems: 1
                                  type: array
                              required:
                              - column
                              - via
                              type: object
                            name:
                              description: The new column's name.
                              type: string
                            product:
                              description: The product of two columns.
                              items:
                                type: string
                              maxItems: 2
                              minItems: 2
                              type: array
                            ratio:
                              description: The first of two columns, divided by the
                                second.
                              items:
                                type: string
                              maxItems: 2
                              minItems: 2
                              type: array
                            repeats:
                              description: Whether the row repeats an earlier one
                                in all but these columns.
                              items:
                                type: string
                              type: array
                            rowsPer:
                              description: How many rows have this row's value of
                                this column.
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 50
                        type: array
                      describe:
                        description: How one column's values are distributed.
                        properties:
                          column:
                            description: The column to describe.
                            type: string
                        required:
                        - column
                        type: object
                      doubt:
                        description: Keep these rows. The result also says what the
                          effect is without them.
                        items:
                          description: The rows in which a column has a value.
                          properties:
                            column:
                              description: The column's name.
                              type: string
                            is:
                              description: The value, as text.
                              type: string
                          required:
                          - column
                          - is
                          type: object
                        maxItems: 50
                        type: array
                      drivers:
                        description: What goes most with a target, and what goes with
                          it suspiciously well.
                        properties:
                          among:
                            description: The columns that may explain it.
                            items:
                              type: string
                            maxItems: 500
                            minItems: 1
                            type: array
                          target:
                            description: The column to explain.
                            type: string
                        required:
                        - among
                        - target
                        type: object
                      duplicates:
                        description: Rows that repeat another.
                        properties:
                          ignoring:
                            description: Columns in which repeats may differ, such
                              as ids.
                            items:
                              type: string
                            type: array
                          labels:
                            description: Columns whose values name the most repeated
                              row.
                            items:
                              type: string
                            type: array
                        type: object
                      entity:
                        description: Average the rows of each value of this column
                          first, and so compare entities and not rows.
                        nullable: true
                        type: string
                      interact:
                        description: Whether the gap in a measure between groups depends
                          on something else.
                        properties:
                          across:
                            description: The column that the gap may depend on. A
                              measure is cut into thirds.
                            type: string
                          by:
                            description: The column whose groups are compared. A measure
                              is cut into thirds.
                            type: string
                          measure:
                            description: A numeric or boolean column.
                            type: string
                        required:
                        - across
                        - by
                        - measure
                        type: object
                      omit:
                        description: Leave out these rows. The result also says what
                          the effect is with them.
                        items:
                          description: The rows in which a column has a value.
                          properties:
                            column:
                              description: The column's name.
                              type: string
                            is:
                              description: The value, as text.
                              type: string
                          required:
                          - column
                          - is
                          type: object
                        maxItems: 50
                        type: array
                      only:
                        description: Use only the rows of one segment.
                        nullable: true
                        properties:
                          column:
                            description: The column's name.
                            type: string
                          is:
                            description: The value, as text.
                            type: string
                        required:
                        - column
                        - is
                        type: object
                      order:
                        description: The time that orders the rows, so that tests
                          allow for rows that are close in time. The default is the
                          order of the file.
                        nullable: true
                        type: string
                      outliers:
                        description: Values far from all others, and what they do
                          to the mean.
                        properties:
                          column:
                            description: A numeric column.
                            type: string
                        required:
                        - column
                        type: object
                      season:
                        description: 'A pattern that repeats: by hour of the day,
                          day of the week or month of the year, as period says.'
                        properties:
                          keepIncomplete:
                            description: Use periods that the data covers only in
                              part, too.
                            type: boolean
                          measure:
                            description: A numeric or boolean column. Without one,
                              rows are counted.
                            nullable: true
                            type: string
                          panel:
                            description: The entity that has one row for each time.
                              Only periods and entities that cover each other are
                              used.
                            nullable: true
                            type: string
                          period:
                            description: The length of a period. The default suits
                              the span of the data.
                            enum:
                            - hour
                            - day
                            - week
                            - month
                            - year
                            - null
                            nullable: true
                            type: string
                          time:
                            description: A date, datetime or year column.
                            type: string
                          total:
                            description: Sum the measure in each period, instead of
                              averaging it.
                            type: boolean
                        required:
                        - time
                        type: object
                      share:
                        description: Which items carry most of a total.
                        properties:
                          by:
                            description: The column whose values are the items.
                            type: string
                          measure:
                            description: The column to sum. Without one, rows are
                              counted.
                            nullable: true
                            type: string
                        required:
                        - by
                        type: object
                      spike:
                        description: A period far above or below those around it.
                        properties:
                          keepIncomplete:
                            description: Use periods that the data covers only in
                              part, too.
                            type: boolean
                          measure:
                            description: A numeric or boolean column. Without one,
                              rows are counted.
                            nullable: true
                            type: string
                          panel:
                            description: The entity that has one row for each time.
                              Only periods and entities that cover each other are
                              used.
                            nullable: true
                            type: string
                          period:
                            description: The length of a period. The default suits
                              the span of the data.
                            enum:
                            - hour
                            - day
                            - week
                            - month
                            - year
                            - null
                            nullable: true
                            type: string
                          time:
                            description: A date, datetime or year column.
                            type: string
                          total:
                            description: Sum the measure in each period, instead of
                              averaging it.
                            type: boolean
                        required:
                        - time
                        type: object
                      table:
                        description: The table to read. The default is the first.
                        nullable: true
                        type: string
                      trend:
                        description: A rise, a fall, a level shift or an episode over
                          time.
                        properties:
                          keepIncomplete:
                            description: Use periods that the data covers only in
                              part, too.
                            type: boolean
                          measure:
                            description: A numeric or boolean column. Without one,
                              rows are counted.
                            nullable: true
                            type: string
                          panel:
                            description: The entity that has one row for each time.
                              Only periods and entities that cover each other are
                              used.
                            nullable: true
                            type: string
                          period:
                            description: The length of a period. The default suits
                              the span of the data.
                            enum:
                            - hour
                            - day
                            - week
                            - month
                            - year
                            - null
                            nullable: true
                            type: string
                          time:
                            description: A date, datetime or year column.
                            type: string
                          total:
                            description: Sum the measure in each period, instead of
                              averaging it.
                            type: boolean
                        required:
                        - time
                        type: object
                      weight:
                        description: Weight means by this column, such as a ratio's
                          denominator.
                        nullable: true
                        type: string
                      within:
                        description: Whether a relation holds, reverses or vanishes
                          within groups.
                        properties:
                          by:
                            description: The column whose values are the groups.
                            type: string
                          x:
                            description: A numeric or boolean column.
                            type: string
                          "y":
                            description: A numeric or boolean column.
                            type: string
                        required:
                        - by
                        - x
                        - "y"
                        type: object
                      words:
                        description: The commonest identifier or word in free text.
                        properties:
                          column:
                            description: A text column.
                            type: string
                        required:
                        - column
                        type: object
                    type: object
                  sql:
                    description: One read-only query. It sees each table by name,
                      and a lone table also as `data`.
                    maxLength: 65536
                    minLength: 1
                    type: string
                type: object
              question:
                description: The question, in plain words.
                maxLength: 2000
                minLength: 1
                type: string
            required:
            - datasetRef
            - question
            type: object
          status:
            default:
              observedGeneration: -1
            description: The answer, or why there is none.
            nullable: true
            properties:
              answer:
                description: The answer in words. Every number in it is a fact that
                  the program computed.
                nullable: true
                type: string
              conditions:
                description: Ready, and while that is false, either Reconciling (in
                  progress) or Stalled (needs a person).
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another. This should be when
                        the underlying condition changed.  If that is not known, then
                        using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon. For instance, if .metadata.generation
                        is currently 12, but the .status.conditions[x].observedGeneration
                        is 9, the condition is out of date with respect to the current
                        state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition. Producers
                        of specific condition types may define expected values and
                        meanings for this field, and whether the values are considered
                        a guaranteed API. The value should be a CamelCase string.
                        This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              facts:
                description: The first 50 named values that the program computed.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              missedExpectations:
                description: The message of each rule in spec.expect that is false.
                items:
                  type: string
                type: array
              observedGeneration:
                default: -1
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
              record:
                description: Names the run's record in Sonde's database.
                nullable: true
                type: string
              revision:
                description: The Dataset's status.snapshot.revision that this status
                  is about.
                nullable: true
                type: string
              runRef:
                description: The AnalysisRun that answers the question.
                nullable: true
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
            type: object
        required:
        - spec
        title: ResearchQuestion
        type: object
    selectableFields:
    - jsonPath: .spec.datasetRef.name
    served: true
    storage: true
    subresources:
      status: {}

---
# What the operator may do in each namespace that it works in.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sonde-operator
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [sonde.dev]
    resources: [datasets]
    verbs: [get, list, watch, patch]
  - apiGroups: [sonde.dev]
    resources: [researchquestions, analysisruns]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [sonde.dev]
    resources: [datasets/status, researchquestions/status, analysisruns/status]
    verbs: [patch, update]
  # Some clusters ask for this before an owner reference may block deletion.
  - apiGroups: [sonde.dev]
    resources: [datasets/finalizers, researchquestions/finalizers, analysisruns/finalizers]
    verbs: [update]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [""]
    resources: [pods, configmaps]
    verbs: [get, list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  # A quota's refusal shows only as an Event on the Job.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  # The next four objects are made in each Dataset's namespace by server-side apply, the one way of
  # creating that RBAC can limit by name.
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    resourceNames: [sonde-attempt, sonde-source]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [sonde-job, sonde-viewer]
    verbs: [create, patch]
  - apiGroups: [networking.k8s.io]
    resources: [networkpolicies]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [limitranges, resourcequotas]
    verbs: [list, watch]
---
# What no RoleBinding can grant.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sonde-cluster
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
rules:
  # To remove a deleted namespace's data.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sonde-editor
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [sonde.dev]
    resources: [datasets, researchquestions, analysisruns]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  # `sonde report` shows the server such a token, since a certificate login has none of its own.
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [sonde-viewer]
    verbs: [create]
  # `sonde upload` does the same, and makes its ServiceAccount, since a namespace may have no Dataset yet.
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [sonde-editor]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [sonde-editor]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sonde-viewer
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [sonde.dev]
    resources: [datasets, researchquestions, analysisruns]
    verbs: [get, list, watch]
  # `sonde report` shows the server such a token, since a certificate login has none of its own.
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    resourceNames: [sonde-viewer]
    verbs: [create]
---
# Anyone may learn where the server is, from an annotation on this definition.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sonde-discovery
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [datasets.sonde.dev]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sonde-operator
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sonde-operator}
subjects: [{"kind":"ServiceAccount","name":"sonde","namespace":"sonde-system"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sonde-cluster
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sonde-cluster}
subjects: [{"kind":"ServiceAccount","name":"sonde","namespace":"sonde-system"}]

---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sonde-discovery
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sonde-discovery}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sonde-postgres
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
# Anyone may reach the server through the API server. The server checks each caller's token itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sonde-proxy
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [services/proxy]
    resourceNames: ["sonde:http"]
    verbs: [get, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sonde-postgres
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sonde-postgres}
subjects:
  - {kind: ServiceAccount, name: sonde-postgres, namespace: "sonde-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sonde-proxy
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sonde-proxy}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}

---
apiVersion: v1
kind: Service
metadata:
  name: sonde-postgres
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/component: postgres
  ports:
    - {name: postgres, port: 5432, targetPort: postgres}
---
apiVersion: v1
kind: Service
metadata:
  name: sonde
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/component: operator
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# A Service of its own, so that exposing the app never exposes the gateway. It checks each Job's token itself:
# an ingress policy would drop a new pod's first packet, which costs every attempt a second.
apiVersion: v1
kind: Service
metadata:
  name: sonde-gateway
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
spec:
  # Jobs need not wait for a lone replica's probe. Among several, one that is not ready is better left out.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/component: operator
  ports:
    - {name: gateway, port: 8081, targetPort: gateway}

---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sonde
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      app.kubernetes.io/name: sonde
      app.kubernetes.io/instance: "sonde"
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/instance: sonde
        app.kubernetes.io/name: sonde
      annotations:
        checksum/settings: 4c13e58e385577bf47fb9dac30e82c4a079d83a3a52ea750d879890a0ba105ee
        sonde.dev/sandbox-image: localhost/sonde-sandbox:0.1.0
    spec:
      serviceAccountName: sonde
      # The operator gives model calls and web requests 25 seconds to end.
      terminationGracePeriodSeconds: 30
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: "localhost/sonde:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [operator]
          env:
            - {name: SONDE_SETTINGS, value: /etc/sonde/settings.yaml}
            - {name: SONDE_LOG, value: "info"}
            - {name: SONDE_STORAGE_URL, value: "file:///var/lib/sonde"}
            - name: DATABASE_URL
              value: "postgres://sonde@sonde-postgres.sonde-system.svc:5432/sonde"
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: sonde-postgres, key: password}
          ports:
            - {name: http, containerPort: 8080}
            - {name: gateway, containerPort: 8081}
            - {name: metrics, containerPort: 8082}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            # After a restart, a lone replica is out of service until the next probe.
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 10
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: settings, mountPath: /etc/sonde, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: storage, mountPath: /var/lib/sonde}
            - {name: password, mountPath: /var/run/postgres-password, readOnly: true}
      volumes:
        - name: settings
          configMap: {name: sonde}
        - name: tmp
          emptyDir: {}
        - name: storage
          persistentVolumeClaim: {claimName: "sonde-storage"}
        # Only holds the pod back until the Secret is made. The kubelet retries a mount after half a second,
        # but a missing variable after ten or more.
        - name: password
          secret: {secretName: sonde-postgres}

---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: sonde-postgres
  namespace: "sonde-system"
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  serviceName: sonde-postgres
  # With the default policy, an upgrade cannot replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: sonde
      app.kubernetes.io/instance: "sonde"
      app.kubernetes.io/component: postgres
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sonde
        app.kubernetes.io/instance: "sonde"
        app.kubernetes.io/component: postgres
      annotations:
        checksum/script: e0c5d21554d667778d34dac477702dfa6bb76d4555e782ad8b52566f3fdf0225
    spec:
      serviceAccountName: sonde-postgres
      enableServiceLinks: false
      securityContext:
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 999
        runAsNonRoot: true
        runAsUser: 999
        seccompProfile:
          type: RuntimeDefault
      # A password made by the chart would differ in every render. This one belongs to no release, so it stays.
      initContainers:
        - name: create-password
          image: "localhost/sonde:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [create-password, sonde-postgres]
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      containers:
        - name: postgres
          image: "pgvector/pgvector:0.8.1-pg18"
          imagePullPolicy: IfNotPresent
          command: [bash, /etc/sonde/start.sh]
          env:
            - {name: PGDATA, value: /var/lib/postgresql/sonde}
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: sonde-postgres, key: password}
          ports:
            - {name: postgres, containerPort: 5432}
          # No liveness probe: it could only interrupt a long recovery.
          readinessProbe:
            exec:
              command: [pg_isready, --quiet, --host=127.0.0.1, --username=sonde]
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: script, mountPath: /etc/sonde, readOnly: true}
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: script
          configMap: {name: sonde-postgres}
        - name: data
          persistentVolumeClaim: {claimName: "sonde-postgres"}
        - name: tmp
          emptyDir: {}
        - name: shm
          emptyDir: {medium: Memory}
        # The usual API credentials, spelled out so that only the init container gets them.
        - name: token
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap:
                  name: kube-root-ca.crt
                  items: [{key: ca.crt, path: ca.crt}]
              - downwardAPI:
                  items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]

---
# The operator mounts what a Dataset names into a Job. Without this policy, the right to write a Dataset
# would be the right to read every Secret and volume in its namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: sonde-sources
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [sonde.dev]
        apiVersions: ["*"]
        resources: [datasets]
        operations: [CREATE, UPDATE]
  matchConditions:
    # Any change counts: a new URL beside the same Secret would send that Secret somewhere else,
    # and new reading or column settings could bring out what was excluded.
    - name: what-is-read-is-new
      expression: >-
        oldObject == null || object.spec.source != oldObject.spec.source
        || has(object.spec.reading) != has(oldObject.spec.reading)
        || (has(object.spec.reading) && object.spec.reading != oldObject.spec.reading)
        || has(object.spec.columns) != has(oldObject.spec.columns)
        || (has(object.spec.columns) && object.spec.columns != oldObject.spec.columns)
  variables:
    - name: source
      expression: object.spec.source
  validations:
    - expression: >-
        !has(variables.source.configMap) ||
        authorizer.group('').resource('configmaps').namespace(request.namespace)
        .name(variables.source.configMap.name).check('get').allowed()
      messageExpression: >-
        'spec.source.configMap needs the right to get the ConfigMap ' + variables.source.configMap.name
      reason: Forbidden
    - expression: >-
        !has(variables.source.secretRef) ||
        authorizer.group('').resource('secrets').namespace(request.namespace)
        .name(variables.source.secretRef.name).check('get').allowed()
      messageExpression: >-
        'spec.source.secretRef needs the right to get the Secret ' + variables.source.secretRef.name
      reason: Forbidden
    - expression: >-
        !has(variables.source.postgres) ||
        authorizer.group('').resource('secrets').namespace(request.namespace)
        .name(variables.source.postgres.secretRef.name).check('get').allowed()
      messageExpression: >-
        'spec.source.postgres.secretRef needs the right to get the Secret ' + variables.source.postgres.secretRef.name
      reason: Forbidden
    - expression: >-
        !has(variables.source.volume) ||
        authorizer.group('').resource('pods').namespace(request.namespace).check('create').allowed()
      message: spec.source.volume needs the right to create pods in this namespace
      reason: Forbidden
    - expression: >-
        !has(variables.source.serviceAccountName) ||
        authorizer.group('').resource('pods').namespace(request.namespace).check('create').allowed()
      message: spec.source.serviceAccountName needs the right to create pods in this namespace
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: sonde-sources
  labels:
    app.kubernetes.io/name: sonde
    app.kubernetes.io/instance: "sonde"
    app.kubernetes.io/version: "0.1.0"
spec:
  policyName: sonde-sources
  validationActions: [Deny]
