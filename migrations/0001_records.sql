-- One row for each Dataset, found by namespace and name. A UID would not survive a restore.
CREATE EXTENSION IF NOT EXISTS vector;

CREATE TABLE datasets (
    id text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    namespace text NOT NULL,
    name text NOT NULL,
    -- Since when no resource has had this name.
    orphaned_at timestamptz,
    UNIQUE (namespace, name)
);

-- Deleted datasets whose artifacts may still exist.
CREATE TABLE graves (
    id text PRIMARY KEY,
    ended_at timestamptz NOT NULL DEFAULT now()
);

-- Finished work, by a hash of its inputs. json and not jsonb, which reorders keys and refuses some text.
CREATE TABLE documents (
    dataset text NOT NULL REFERENCES datasets ON DELETE CASCADE,
    kind text NOT NULL,
    key text NOT NULL,
    version integer NOT NULL,
    body json NOT NULL,
    PRIMARY KEY (dataset, kind, key)
);

-- Work for a Job. A launch is one Job; a task that fails through no fault of its own is launched again.
CREATE TABLE tasks (
    id text PRIMARY KEY,
    dataset text NOT NULL REFERENCES datasets ON DELETE CASCADE,
    version integer NOT NULL,
    owner text NOT NULL,
    assignment json NOT NULL,
    -- The revision whose files an attempt reads. An ingest has none.
    revision text,
    launch integer NOT NULL DEFAULT 0,
    job_uid text,
    key_digest text,
    -- Of the last launch that ended.
    outcome json,
    -- Null while the current launch is open.
    finished_at timestamptz
);
CREATE INDEX ON tasks (dataset);

-- Model calls that are under way.
CREATE TABLE claims (
    dataset text NOT NULL REFERENCES datasets ON DELETE CASCADE,
    key text NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (dataset, key)
);

CREATE TABLE insights (
    dataset text NOT NULL REFERENCES datasets ON DELETE CASCADE,
    key text NOT NULL,
    question text NOT NULL,
    summary text NOT NULL,
    columns text[] NOT NULL,
    -- Null until it is computed, which no report waits for. Only vectors of one model are compared.
    embedding vector,
    embedding_model text,
    PRIMARY KEY (dataset, key)
);
CREATE INDEX ON insights (embedding_model);

-- Each paid call. It outlives its Dataset for a while, so that deleting one does not renew a budget.
CREATE TABLE usage (
    namespace text NOT NULL,
    dataset text NOT NULL,
    step text NOT NULL,
    tokens bigint NOT NULL,
    retries integer NOT NULL,
    at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON usage (namespace, at);
