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
    -- The rows that it is about, if it is of no use once they are replaced.
    data text,
    written_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (dataset, kind, key)
);

-- Work for a Job. A launch is one Job; a task that fails through no fault of its own is launched again.
CREATE TABLE tasks (
    id text PRIMARY KEY,
    dataset text NOT NULL REFERENCES datasets ON DELETE CASCADE,
    version integer NOT NULL,
    owner text NOT NULL,
    assignment json NOT NULL,
    -- The revision whose files it reads. For an ingest, that is the one to compare with.
    revision text,
    data text,
    launch integer NOT NULL DEFAULT 0,
    job_uid text,
    launched_at timestamptz,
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
    -- Its place in the report, from 1.
    rank integer NOT NULL,
    -- No model is shown it.
    is_personal boolean NOT NULL,
    -- Null until it is computed, which no report waits for. Only vectors of one model are compared.
    embedding vector,
    embedding_model text,
    PRIMARY KEY (dataset, key)
);
CREATE INDEX ON insights (embedding_model);

-- What a Dataset with insights is about, by which similar ones are found.
CREATE TABLE subjects (
    dataset text PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
    subject text NOT NULL,
    embedding vector,
    embedding_model text
);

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

-- Files that people sent. Each is the object ID/upload.
CREATE TABLE uploads (
    id text PRIMARY KEY DEFAULT gen_random_uuid()::text,
    namespace text NOT NULL,
    filename text NOT NULL,
    -- While it arrives, the most that it may come to.
    bytes bigint NOT NULL,
    is_whole boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Since when no Dataset has named it.
    orphaned_at timestamptz
);
CREATE INDEX ON uploads (namespace);

-- What the webhook is to be told. A row outlives its delivery, so that nothing is told twice.
CREATE TABLE notices (
    id text PRIMARY KEY,
    dataset text NOT NULL REFERENCES datasets ON DELETE CASCADE,
    body json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Null once it is delivered.
    due_at timestamptz
);
CREATE INDEX ON notices (dataset);
CREATE INDEX ON notices (due_at) WHERE due_at IS NOT NULL;

-- The index of the trial log, whose entries are objects.
CREATE TABLE trials (
    dataset text NOT NULL REFERENCES datasets ON DELETE CASCADE,
    key text NOT NULL,
    -- Calls about the Dataset as a whole, and not a run.
    is_overhead boolean NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (dataset, key)
);
