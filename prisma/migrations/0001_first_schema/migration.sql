-- CreateEnum
CREATE TYPE "scan_status" AS ENUM ('requested', 'running', 'succeeded', 'partial', 'failed');

-- CreateEnum
CREATE TYPE "scan_trigger" AS ENUM ('command', 'start', 'schedule', 'request');

-- CreateEnum
CREATE TYPE "task_kind" AS ENUM ('list', 'read', 'repo', 'modules', 'publish');

-- CreateEnum
CREATE TYPE "task_status" AS ENUM ('waiting', 'running', 'done', 'failed');

-- CreateEnum
CREATE TYPE "stack_event_kind" AS ENUM ('first_seen', 'version_changed', 'retired', 'returned');

-- CreateTable
CREATE TABLE "scans" (
    "id" SERIAL NOT NULL,
    "status" "scan_status" NOT NULL,
    "slot" "scan_status",
    "trigger" "scan_trigger" NOT NULL,
    "requested_by" TEXT,
    "requested_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "started_at" TIMESTAMPTZ(3),
    "alive_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),
    "error" TEXT,
    "policy" JSON,
    "sources" JSON,
    "states_listed" INTEGER NOT NULL DEFAULT 0,
    "states_read" INTEGER NOT NULL DEFAULT 0,
    "folders_parsed" INTEGER NOT NULL DEFAULT 0,
    "stack_count" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "scans_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "scan_tasks" (
    "id" SERIAL NOT NULL,
    "scan_id" INTEGER NOT NULL,
    "kind" "task_kind" NOT NULL,
    "source" TEXT,
    "objects" JSON,
    "status" "task_status" NOT NULL DEFAULT 'waiting',
    "claim" INTEGER NOT NULL DEFAULT 0,
    "lapses" INTEGER NOT NULL DEFAULT 0,
    "alive_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "activity" TEXT,
    "done" INTEGER NOT NULL DEFAULT 0,
    "total" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,

    CONSTRAINT "scan_tasks_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sources" (
    "name" TEXT NOT NULL,
    "read_at" TIMESTAMPTZ(3),
    "listed_at" TIMESTAMPTZ(3),
    "commit" TEXT,
    "browse_url" TEXT,
    "coverage" JSON,

    CONSTRAINT "sources_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "state_objects" (
    "source" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "bucket" TEXT NOT NULL,
    "etag" TEXT NOT NULL,
    "size" DOUBLE PRECISION NOT NULL,
    "modified_at" TEXT NOT NULL,
    "settled_by" INTEGER,
    "summary" JSON,
    "fault" JSON,

    CONSTRAINT "state_objects_pkey" PRIMARY KEY ("source","key")
);

-- CreateTable
CREATE TABLE "code_folders" (
    "source" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "probes" JSON NOT NULL,
    "reading" JSON NOT NULL,

    CONSTRAINT "code_folders_pkey" PRIMARY KEY ("source","path")
);

-- CreateTable
CREATE TABLE "catalogues" (
    "source" TEXT NOT NULL,
    "repo_id" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "repo" JSON NOT NULL,

    CONSTRAINT "catalogues_pkey" PRIMARY KEY ("source","repo_id")
);

-- CreateTable
CREATE TABLE "outlines" (
    "id" TEXT NOT NULL,
    "content" JSON NOT NULL,

    CONSTRAINT "outlines_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "forecasts" (
    "id" TEXT NOT NULL,
    "content" JSON NOT NULL,

    CONSTRAINT "forecasts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "stacks" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "version" TEXT,
    "state_version" TEXT,
    "digest" TEXT NOT NULL,
    "content" JSON,
    "retired_at" TIMESTAMPTZ(3),

    CONSTRAINT "stacks_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "edges" (
    "id" TEXT NOT NULL,
    "consumer_id" TEXT NOT NULL,
    "producer_id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "content" JSON NOT NULL,

    CONSTRAINT "edges_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "module_repos" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "stale_because" TEXT,
    "digest" TEXT NOT NULL,

    CONSTRAINT "module_repos_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "module_tags" (
    "repo_id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "content" JSON NOT NULL,

    CONSTRAINT "module_tags_pkey" PRIMARY KEY ("repo_id","position")
);

-- CreateTable
CREATE TABLE "problems" (
    "id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "content" JSON NOT NULL,

    CONSTRAINT "problems_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "stack_events" (
    "id" SERIAL NOT NULL,
    "stack_id" TEXT NOT NULL,
    "scan_id" INTEGER,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "kind" "stack_event_kind" NOT NULL,
    "from_version" TEXT,
    "to_version" TEXT,
    "state_version" TEXT,

    CONSTRAINT "stack_events_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "saved_migrations" (
    "name" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "created_by" TEXT,
    "content" JSON NOT NULL,

    CONSTRAINT "saved_migrations_pkey" PRIMARY KEY ("name")
);

-- CreateIndex
CREATE UNIQUE INDEX "scans_slot_key" ON "scans"("slot");

-- CreateIndex
CREATE INDEX "scan_tasks_scan_id_idx" ON "scan_tasks"("scan_id");

-- CreateIndex
CREATE INDEX "edges_consumer_id_idx" ON "edges"("consumer_id");

-- CreateIndex
CREATE INDEX "edges_producer_id_idx" ON "edges"("producer_id");

-- CreateIndex
CREATE INDEX "stack_events_stack_id_idx" ON "stack_events"("stack_id");

-- CreateIndex
CREATE INDEX "stack_events_scan_id_idx" ON "stack_events"("scan_id");

-- AddForeignKey
ALTER TABLE "scan_tasks" ADD CONSTRAINT "scan_tasks_scan_id_fkey" FOREIGN KEY ("scan_id") REFERENCES "scans"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "state_objects" ADD CONSTRAINT "state_objects_source_fkey" FOREIGN KEY ("source") REFERENCES "sources"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "code_folders" ADD CONSTRAINT "code_folders_source_fkey" FOREIGN KEY ("source") REFERENCES "sources"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "catalogues" ADD CONSTRAINT "catalogues_source_fkey" FOREIGN KEY ("source") REFERENCES "sources"("name") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "edges" ADD CONSTRAINT "edges_consumer_id_fkey" FOREIGN KEY ("consumer_id") REFERENCES "stacks"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "edges" ADD CONSTRAINT "edges_producer_id_fkey" FOREIGN KEY ("producer_id") REFERENCES "stacks"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "module_tags" ADD CONSTRAINT "module_tags_repo_id_fkey" FOREIGN KEY ("repo_id") REFERENCES "module_repos"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "stack_events" ADD CONSTRAINT "stack_events_stack_id_fkey" FOREIGN KEY ("stack_id") REFERENCES "stacks"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "stack_events" ADD CONSTRAINT "stack_events_scan_id_fkey" FOREIGN KEY ("scan_id") REFERENCES "scans"("id") ON DELETE SET NULL ON UPDATE CASCADE;
