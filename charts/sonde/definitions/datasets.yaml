# Generated from the types in crds/src.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
                    description: Whether the model is shown the descriptions of tables and columns.
                    type: boolean
                  route:
                    default: auto
                    description: >-
                      With auto the model chooses a way to each answer. With sql or python it starts
                      in that language.
                    enum:
                    - auto
                    - sql
                    - python
                    type: string
                  sampleRows:
                    default: 0
                    description: How many rows of each table the model is shown.
                    format: uint8
                    maximum: 5.0
                    minimum: 0.0
                    type: integer
                  strategy:
                    default: script
                    description: Whether the model plans first, and whether its Python is a script or a function.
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
                      description: For a ratio, the column that it was divided by. Its means are weighted by that.
                      nullable: true
                      type: string
                    description:
                      description: What the column means. It appears in the report and in prompts.
                      maxLength: 1024
                      nullable: true
                      type: string
                    exclude:
                      description: Leave the column out of every snapshot, output, log and prompt.
                      type: boolean
                    measure:
                      description: What kind of measure the column is, and so whether it may be summed.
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
                      description: The column's name. A name that no table has is an error.
                      type: string
                    notReal:
                      description: >-
                        Values whose rows findings leave out, such as -999 or Total. With an empty list
                        every value is real.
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
                      description: The key that this column refers to, as table.column; or none.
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
                      description: The column's table. The default is every table that has the name.
                      nullable: true
                      type: string
                    type:
                      description: Read the column as this type, and refuse the file if a value does not fit.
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
                description: What the data is about. It appears in the report and in prompts.
                maxLength: 4096
                nullable: true
                type: string
              entity:
                description: >-
                  The column that names what has one row for each time, such as a country; or
                  none, if every row is independent.
                nullable: true
                type: string
              goal:
                description: >-
                  What you want to learn, in your own words. Findings about what it names rank
                  higher.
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
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 20
                    type: array
                type: object
              keepIncompletePeriods:
                description: >-
                  Use periods that the data covers only in part, or with fewer entities, for
                  trends and spikes too.
                type: boolean
              limits:
                description: What the ingest Job and each attempt may use.
                properties:
                  disk:
                    description: Scratch space for the source and its snapshot, such as 20Gi.
                    nullable: true
                    pattern: ^[1-9][0-9]{0,6}(Mi|Gi)$
                    type: string
                  memory:
                    description: Memory, such as 512Mi or 2Gi.
                    nullable: true
                    pattern: ^[1-9][0-9]{0,6}(Mi|Gi)$
                    type: string
                  timeoutSeconds:
                    description: >-
                      How long one program may run. Reading the source, and waiting for a node or an
                      image, do not count.
                    format: uint32
                    maximum: 86400.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                type: object
              model:
                description: >-
                  The name of one of the administrator's model providers, or none. The default is
                  the administrator's.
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
                    description: The most questions to ask. With 0 the data is only profiled.
                    format: uint8
                    maximum: 50.0
                    minimum: 0.0
                    type: integer
                  maxAttempts:
                    default: 3
                    description: How many programs are tried for each.
                    format: uint8
                    maximum: 10.0
                    minimum: 1.0
                    type: integer
                  memory:
                    default: true
                    description: >-
                      Whether a model that proposes questions is shown insights from similar Datasets
                      of this namespace.
                    type: boolean
                  mute:
                    description: >-
                      Findings not to ask about again, each by its id in the report or by its
                      question.
                    items:
                      type: string
                    maxItems: 200
                    type: array
                type: object
              reading:
                description: Overrides for decisions that Sonde otherwise makes, and notes, by itself.
                properties:
                  dateOrder:
                    description: >-
                      Whether 01/02/2024 is in February (dayFirst) or January (monthFirst); yearFirst
                      reads 24/02/01.
                    enum:
                    - dayFirst
                    - monthFirst
                    - yearFirst
                    - null
                    nullable: true
                    type: string
                  decimal:
                    description: Whether 1,234.5 (point) or 1.234,5 (comma) is how numbers are written.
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
                    description: The text encoding, such as utf-8, windows-1252 or shift_jis.
                    nullable: true
                    type: string
                  footerRows:
                    description: >-
                      How many rows at the end are totals or footnotes and not data. With 0 every row
                      is kept.
                    format: uint16
                    maximum: 1000.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  format:
                    description: The file's format. The default goes by its first bytes.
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
                    description: >-
                      The line that holds the column names, counted from 1. With 0 the file has no
                      header.
                    format: uint16
                    maximum: 1000.0
                    minimum: 0.0
                    nullable: true
                    type: integer
                  nullValues:
                    description: The only spellings of a missing value, beside the empty cell.
                    items:
                      type: string
                    maxItems: 50
                    nullable: true
                    type: array
                  padShortRows:
                    description: >-
                      Read a row with too few fields as if its last fields were empty, instead of
                      refusing the file.
                    type: boolean
                  showSensitiveValues:
                    description: >-
                      Show values that look like contact details, or card or identity numbers, in
                      profiles and prompts.
                    type: boolean
                  tables:
                    description: The sheets, database tables or JSON arrays to read. The default is all of them.
                    items:
                      type: string
                    maxItems: 1000
                    type: array
                type: object
              refreshInterval:
                description: >-
                  How often to look for a change in the source, such as 15m or 24h. Unchanged
                  data costs one short Job.
                maxLength: 20
                nullable: true
                pattern: ^([0-9]{1,6}(s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: the interval is at least 5s
                  rule: duration(self) >= duration('5s')
              source:
                description: "Where the data is: exactly one of configMap, url, volume, postgres and upload."
                properties:
                  configMap:
                    description: A file kept in a ConfigMap, as text or binary data.
                    nullable: true
                    properties:
                      key:
                        description: The file's key. Without its extension, it names the table.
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
                    description: Tables of a Postgres database, or one query's result, read in one transaction.
                    nullable: true
                    properties:
                      live:
                        description: >-
                          Run each question's SQL on the database itself, read-only and never cached.
                          Recipes and Python use the snapshot.
                        type: boolean
                      query:
                        description: A query whose result is the one table.
                        maxLength: 65536
                        minLength: 1
                        nullable: true
                        type: string
                      secretRef:
                        description: A Secret with a connection URL under the key url, uri or DATABASE_URL.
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
                        description: >-
                          The tables to read, as name or schema.name. The default is every table that the
                          role may read.
                        items:
                          type: string
                        maxItems: 1000
                        type: array
                    required:
                    - secretRef
                    type: object
                    x-kubernetes-validations:
                    - message: set tables or query, not both
                      rule: "!(has(self.tables) && has(self.query))"
                    - message: live goes with tables, not with query
                      rule: "!(has(self.live) && self.live && has(self.query))"
                  secretRef:
                    description: >-
                      The URL's credentials and settings, under keys such as AWS_ACCESS_KEY_ID,
                      AWS_ENDPOINT_URL or AUTHORIZATION.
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
                    description: A ServiceAccount whose cloud identity may read the URL.
                    maxLength: 253
                    minLength: 1
                    nullable: true
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  upload:
                    description: >-
                      A file that was sent to this namespace through the web app, the API or `sonde
                      upload`.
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
                    description: A file at an https URL, or a file, folder or glob at an s3, gs or az URL.
                    maxLength: 4096
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: the scheme is https, http, s3, gs or az
                      rule: self.matches('^(https?|s3|gs|az)://[^/]')
                    - message: put passwords in secretRef, not in the URL
                      rule: "!self.matches('^[a-z0-9]+://[^/]*:[^/]*@')"
                  volume:
                    description: A file, folder or glob on a PersistentVolumeClaim, which is mounted read-only.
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
                          rule: "!self.matches('^/|(^|/)[.][.](/|$)')"
                    required:
                    - claimName
                    - path
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of configMap, url, volume, postgres and upload
                  rule: "[has(self.configMap), has(self.url), has(self.volume), has(self.postgres), has(self.upload)].exists_one(given, given)"
                - message: secretRef and serviceAccountName go with url
                  rule: has(self.url) || !(has(self.secretRef) || has(self.serviceAccountName))
              suspend:
                description: Start no read, Job or model call. The answers and the report stay.
                type: boolean
              target:
                description: The column that matters most. The report opens with what drives it.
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
            description: How far the exploration has come.
            nullable: true
            properties:
              conditions:
                description: >-
                  Ready, and while that is false, either Reconciling (in progress) or Stalled
                  (needs a person).
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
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
                description: When the data last differed from the read before. The report says how.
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
                description: The last report that was built. Fetch it with `sonde report`.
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
                    description: Names the snapshot together with the settings that answers depend on.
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
            default:
              observedGeneration: -1
        required:
        - spec
        title: Dataset
        type: object
    served: true
    storage: true
    subresources:
      status: {}
