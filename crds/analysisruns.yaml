# Generated from the types in crds/src.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
        description: The work of answering one ResearchQuestion. Each attempt is one isolated Job.
        properties:
          spec:
            description: Which question to answer, and with how much effort.
            properties:
              cancel:
                description: Stop the run, unless it has ended.
                type: boolean
              limits:
                description: What each attempt may use. The default is the question's, then the Dataset's.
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
                description: How many programs are tried before the run stalls.
                format: uint8
                maximum: 10.0
                minimum: 1.0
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
            description: The attempts so far, and the answer.
            nullable: true
            properties:
              answer:
                description: The answer in words. Every number in it is a fact that the program computed.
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
                      description: >-
                        The Job that ran the program. There is none if it was rejected, or if a stored
                        result was used.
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
                description: The Dataset's status.snapshot.revision that this status is about.
                nullable: true
                type: string
            type: object
            default:
              observedGeneration: -1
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
