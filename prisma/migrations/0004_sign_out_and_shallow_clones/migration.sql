-- AlterTable
ALTER TABLE "module_repos" ADD COLUMN     "may_lack_tags" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "revoked_sessions" (
    "id" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "revoked_sessions_pkey" PRIMARY KEY ("id")
);
