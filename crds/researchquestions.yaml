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
                    description: How long one program may run. Waiting for a node or an image does not count.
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
                      - compare
                    - required:
                      - correlate
                    - required:
                      - trend
                    properties:
                      compare:
                        description: How a measure differs between groups.
                        properties:
                          by:
                            description: The column whose values are the groups.
                            type: string
                          measure:
                            description: A numeric or boolean column.
                            type: string
                          table:
                            description: The table to read. The default is the first.
                            nullable: true
                            type: string
                        required:
                        - by
                        - measure
                        type: object
                      correlate:
                        description: How two measures move together.
                        properties:
                          table:
                            description: The table to read. The default is the first.
                            nullable: true
                            type: string
                          x:
                            description: A numeric column.
                            type: string
                          "y":
                            description: Another numeric column.
                            type: string
                        required:
                        - x
                        - "y"
                        type: object
                      describe:
                        description: How one column's values are distributed.
                        properties:
                          column:
                            description: The column to describe.
                            type: string
                          table:
                            description: The table to read. The default is the first.
                            nullable: true
                            type: string
                        required:
                        - column
                        type: object
                      trend:
                        description: How a measure, or the number of rows, changes over time.
                        properties:
                          measure:
                            description: A numeric column. Without one, rows are counted.
                            nullable: true
                            type: string
                          table:
                            description: The table to read. The default is the first.
                            nullable: true
                            type: string
                          time:
                            description: A date or datetime column.
                            type: string
                        required:
                        - time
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
