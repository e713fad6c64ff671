# In a checkout, the repositories are the names that hack/images builds. An empty tag is the chart's appVersion.
image:
  repository: localhost/sonde
  tag: ""
  pullPolicy: IfNotPresent
# For the chart's own pods, as [{name: ...}].
imagePullSecrets: []
# Replaces the registry of all three images, such as registry.example.com/mirror.
imageRegistry: ""

# Sonde works only in these namespaces, which must exist. Empty means all.
namespaces: []

operator:
  # Null means 2 with storage.url, and 1 with the volume, which allows no more.
  replicas: null
  # A level or a tracing filter, such as info,sonde_controller=debug.
  log: info
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  # More of the container's env.
  env: []
  # Such as for another embedding model, whose folder SONDE_EMBEDDING_MODEL in env then names.
  extraVolumes: []
  extraVolumeMounts: []
  # For a cloud identity that may use the bucket.
  serviceAccountAnnotations: {}
  podLabels: {}
  podAnnotations: {}
  podSecurityContext:
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  # With a bucket, replicas prefer different nodes unless this has a podAntiAffinity.
  affinity: {}

service:
  type: ClusterIP
  port: 8080
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  annotations: {}
  # A Secret with the host's certificate.
  tlsSecret: ""

web:
  # The largest file, and the most that one namespace's uploads may hold together.
  maxUpload: 2Gi
  maxUploadsPerNamespace: 10Gi

# Secrets with tls.crt and tls.key. Without one, that port speaks plain HTTP.
tls:
  webSecret: ""
  # It also needs ca.crt, and its certificate must name sonde-gateway.NAMESPACE.svc.
  gatewaySecret: ""

# For the operator and source Jobs. Tenants can read both in their Jobs.
network:
  # PEM certificates to trust beside the public ones.
  caBundle: ""
  proxy:
    # http://host:port, with no credentials.
    url: ""
    # Hosts, domains and CIDRs to reach directly, beside localhost, .svc and .cluster.local.
    noProxy: []

privacy:
  # False keeps answers, facts and programs' messages out of status, Events and webhook details.
  answersInStatus: true
  # How long stored data may stay, such as 720h. Empty means until its resource is deleted.
  retention: ""

# Gets one POST for each material change and each missed expectation.
webhook:
  url: ""
  # In place of url, when the URL is itself a credential.
  urlSecret: {name: "", key: url}
  # The whole value of the Authorization header.
  authorizationSecret: {name: "", key: authorization}

# The labels are those by which your Prometheus or Grafana selects such objects.
metrics:
  # A PodMonitor and a PrometheusRule, which need the Prometheus Operator's definitions.
  podMonitor:
    enabled: false
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

# Snapshots, programs, results and reports.
storage:
  # s3://bucket/prefix, gs://bucket/prefix or az://container/prefix. Empty means the volume below.
  url: ""
  # Settings such as AWS_REGION, AWS_ENDPOINT_URL and AWS_ALLOW_HTTP.
  env: {}
  # A Secret whose keys become variables too, such as AWS_ACCESS_KEY_ID, GOOGLE_SERVICE_ACCOUNT_KEY
  # or AZURE_STORAGE_ACCOUNT_KEY.
  existingSecret: ""
  volume:
    size: 20Gi
    storageClassName: ""
    existingClaim: ""

# Your own Postgres with pgvector. Setting url or urlSecret leaves out the bundled one.
database:
  # postgres://user@host/name?sslmode=require
  url: ""
  # A Secret that holds the whole URL.
  urlSecret: {name: "", key: uri}
  # A Secret that holds the password. The bundled Postgres uses it too, in place of one made in the cluster.
  passwordSecret: {name: "", key: password}

# The bundled Postgres.
postgres:
  image: pgvector/pgvector:0.8.1-pg18
  imagePullPolicy: IfNotPresent
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  volume:
    size: 10Gi
    storageClassName: ""
    existingClaim: ""
  # initdb needs a user that the image knows.
  podSecurityContext:
    runAsUser: 999
    runAsGroup: 999
    fsGroup: 999
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}

# The Jobs that read data and run programs, in each Dataset's namespace.
jobs:
  image:
    repository: localhost/sonde-sandbox
    tag: ""
    pullPolicy: IfNotPresent
  # These Secrets must exist in each Dataset's namespace.
  imagePullSecrets: []
  runtimeClassName: ""
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  labels: {}
  annotations: {}
  # What a Dataset may ask for in spec.jobs. "*" allows any.
  allowed:
    nodeSelectorKeys: []
    tolerationKeys: []
    priorityClassNames: []
    runtimeClassNames: []
    queueNames: []
  cpuRequest: 50m
  cpuLimit: "2"
  memoryRequest: 128Mi
  # What a Job gets when its resource sets no limits, and the most that a resource may ask for.
  defaults: {memory: 1Gi, disk: 10Gi, timeoutSeconds: 120}
  caps: {memory: 16Gi, disk: 200Gi, timeoutSeconds: 3600}
  maxRunning: 32
  maxRunningPerNamespace: 16
  # How long a finished Job stays.
  keepSeconds: 10
  # NetworkPolicy egress rules: what source Jobs may reach beside DNS and the gateway.
  # The exceptions are where clouds serve a node's credentials.
  sourceEgress:
    - to:
        - namespaceSelector: {}
        - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
        - ipBlock: {cidr: "::/0", except: ["fe80::/10", "fd00:ec2::254/128"]}
  # Lets a source Job ask the cloud's metadata service for its ServiceAccount's identity.
  metadataIdentity: false

# OpenAI-compatible chat models. With none, the built-in analyst does the work.
models:
  # For Datasets that name no provider. A lone provider is the default.
  default: ""
  # The tokens that each may spend in any 24 hours.
  budget:
    dataset: 1000000
    namespace: 20000000
  providers: {}
  #   main:
  #     url: https://llm.example.com/v1  # or preset: openrouter, gemini, groq, openai, ollama or vllm
  #     model: some-model
  #     steps: {route: small-model}  # also propose, plan, write, correct, conclude and summarise
  #     schemaOnly: false            # true sends no value from the data
  #     apiKeySecret: {name: llm, key: api-key}
  #     maxTokens: 4096
  #     tokenCapField: max_tokens    # or max_completion_tokens
  #     timeoutSeconds: 120
  #     concurrency: 4
  #     namespaces: [analytics]      # who may use it; empty means all
