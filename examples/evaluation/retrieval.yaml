# Do findings from similar tables make the model's questions better, and at what cost?
#   sonde experiment examples/evaluation/retrieval.yaml --out retrieval --minutes 60
# It needs a model (SONDE_LLM_*), another to judge (SONDE_JUDGE_*), and DATABASE_URL: a Postgres with pgvector.

# Name your own tables, from this file's folder. Each is one pair, so give a dozen or more, some of them alike.
datasets:
  - ../orders.csv
  - tables/sales.csv
  - tables/returns.xlsx
arms:
  without: {memory: false}
  with: {memory: true}
questions: 4
repetitions: 1
# Retrieval changes only which questions are asked. Remove this line to answer them too.
until: propose
judge: true
