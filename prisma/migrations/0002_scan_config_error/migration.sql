-- AlterTable
ALTER TABLE "scans" ADD COLUMN     "config_error" TEXT;
