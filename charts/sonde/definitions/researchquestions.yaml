# Generated from the types in crds/src.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
        description: >-
          A question about a Dataset, from Sonde or from a person. It is Ready when it
          has an answer.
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
                description: >-
                  What must be true of the answer. A miss stalls the question, so that a pipeline
                  can wait on its data.
                items:
                  description: Something that must be true of an answer.
                  properties:
                    message:
                      description: What to say when the rule is false. The default is the rule.
                      maxLength: 500
                      minLength: 1
                      nullable: true
                      type: string
                    rule:
                      description: >-
                        CEL over `facts` and the result table's number of `rows`, such as
                        facts.late_share < 0.05. It has no macros.
                      maxLength: 500
                      minLength: 1
                      type: string
                    warnOnly:
                      description: A miss is reported, and the question is Ready all the same.
                      type: boolean
                  required:
                  - rule
                  type: object
                maxItems: 20
                type: array
              followUp:
                description: An earlier question about the same Dataset that this one follows on from.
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
              maxAttempts:
                default: 3
                description: How many programs are tried.
                format: uint8
                maximum: 10.0
                minimum: 1.0
                type: integer
              program:
                description: "Your own program, in place of a written one: exactly one of recipe, sql and python. It is never rewritten."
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
                    description: >-
                      A script that sees `tables` and `df`, and sets `result` or defines
                      `analyze(df)`.
                    maxLength: 65536
                    minLength: 1
                    type: string
                  recipe:
                    description: A typed description of an analysis, run by Sonde's own code.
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
                        description: >-
                          Columns whose rows with one value may resemble each other. Tests and intervals
                          allow for that.
                        items:
                          type: string
                        maxItems: 5
                        type: array
                      compare:
                        description: How the mean of a measure, or a rate, differs between groups.
                        properties:
                          by:
                            description: The column whose values are the groups.
                            type: string
                          holding:
                            description: >-
                              A likely confounder. The result says how much of the difference is left with it
                              held equal.
                            nullable: true
                            type: string
                          measure:
                            description: A numeric or boolean column.
                            type: string
                          minRows:
                            description: Groups with fewer rows are not named as highest or lowest.
                            format: uint16
                            maximum: 65535.0
                            minimum: 0.0
                            type: integer
                        required:
                        - by
                        - measure
                        type: object
                      correlate:
                        description: "How one measure follows another: in a line, a curve or a step."
                        properties:
                          holding:
                            description: >-
                              A likely confounder. The result says how much of the relation is left with it
                              held equal.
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
                        description: Each row stands for as many cases as this column says.
                        nullable: true
                        type: string
                      derive:
                        description: Columns to compute first. The other fields may name them like any column.
                        items:
                          description: "A column that a recipe computes: a name, and exactly one formula."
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
                              description: The days from the first of two time columns to the second.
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
                              description: Whether no row of another table refers to this one.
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
                              description: Whether the first of two time columns is on an earlier day than the second.
                              items:
                                type: string
                              maxItems: 2
                              minItems: 2
                              type: array
                            isMissing:
                              description: Whether this column has no value.
                              type: string
                            latest:
                              description: >-
                                The last value of a running total, the first of two columns, for the entity in
                                the second.
                              items:
                                type: string
                              maxItems: 2
                              minItems: 2
                              type: array
                            lookup:
                              description: A column of the row that this one refers to, over one or more many-to-one keys.
                              properties:
                                column:
                                  description: The column to take from the last table.
                                  type: string
                                via:
                                  description: The keys to follow, in order.
                                  items:
                                    description: Rows of this table and of another go together where two columns are equal.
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
                              description: The first of two columns, divided by the second.
                              items:
                                type: string
                              maxItems: 2
                              minItems: 2
                              type: array
                            repeats:
                              description: Whether the row repeats an earlier one in all but these columns.
                              items:
                                type: string
                              type: array
                            rowsPer:
                              description: How many rows have this row's value of this column.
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
                        description: Keep these rows. The result also says what the effect is without them.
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
                        description: What goes most with a target, and what goes with it suspiciously well.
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
                            description: Columns in which repeats may differ, such as ids.
                            items:
                              type: string
                            type: array
                          labels:
                            description: Columns whose values name the most repeated row.
                            items:
                              type: string
                            type: array
                        type: object
                      entity:
                        description: >-
                          Average the rows of each value of this column first, and so compare entities
                          and not rows.
                        nullable: true
                        type: string
                      interact:
                        description: Whether the gap in a measure between groups depends on something else.
                        properties:
                          across:
                            description: The column that the gap may depend on. A measure is cut into thirds.
                            type: string
                          by:
                            description: The column whose groups are compared. A measure is cut into thirds.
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
                        description: Leave out these rows. The result also says what the effect is with them.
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
                        description: >-
                          The time that orders the rows, so that tests allow for rows that are close in
                          time. The default is the order of the file.
                        nullable: true
                        type: string
                      outliers:
                        description: Values far from all others, and what they do to the mean.
                        properties:
                          column:
                            description: A numeric column.
                            type: string
                        required:
                        - column
                        type: object
                      season:
                        description: "A pattern that repeats: by hour of the day, day of the week or month of the year, as period says."
                        properties:
                          keepIncomplete:
                            description: Use periods that the data covers only in part, too.
                            type: boolean
                          measure:
                            description: A numeric or boolean column. Without one, rows are counted.
                            nullable: true
                            type: string
                          panel:
                            description: >-
                              The entity that has one row for each time. Only periods and entities that cover
                              each other are used.
                            nullable: true
                            type: string
                          period:
                            description: The length of a period. The default suits the span of the data.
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
                            description: Sum the measure in each period, instead of averaging it.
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
                            description: The column to sum. Without one, rows are counted.
                            nullable: true
                            type: string
                        required:
                        - by
                        type: object
                      spike:
                        description: A period far above or below those around it.
                        properties:
                          keepIncomplete:
                            description: Use periods that the data covers only in part, too.
                            type: boolean
                          measure:
                            description: A numeric or boolean column. Without one, rows are counted.
                            nullable: true
                            type: string
                          panel:
                            description: >-
                              The entity that has one row for each time. Only periods and entities that cover
                              each other are used.
                            nullable: true
                            type: string
                          period:
                            description: The length of a period. The default suits the span of the data.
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
                            description: Sum the measure in each period, instead of averaging it.
                            type: boolean
                        required:
                        - time
                        type: object
                      table:
                        description: The table to read. The default is the first.
                        nullable: true
                        type: string
                      trend:
                        description: A rise, a fall, a level shift or an episode over time.
                        properties:
                          keepIncomplete:
                            description: Use periods that the data covers only in part, too.
                            type: boolean
                          measure:
                            description: A numeric or boolean column. Without one, rows are counted.
                            nullable: true
                            type: string
                          panel:
                            description: >-
                              The entity that has one row for each time. Only periods and entities that cover
                              each other are used.
                            nullable: true
                            type: string
                          period:
                            description: The length of a period. The default suits the span of the data.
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
                            description: Sum the measure in each period, instead of averaging it.
                            type: boolean
                        required:
                        - time
                        type: object
                      weight:
                        description: Weight means by this column, such as a ratio's denominator.
                        nullable: true
                        type: string
                      within:
                        description: Whether a relation holds, reverses or vanishes within groups.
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
                    description: >-
                      One read-only query. It sees each table by name, and a lone table also as
                      `data`.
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
            description: The answer, or why there is none.
            nullable: true
            properties:
              answer:
                description: The answer in words. Every number in it is a fact that the program computed.
                nullable: true
                type: string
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
                description: The Dataset's status.snapshot.revision that this status is about.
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
            default:
              observedGeneration: -1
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
