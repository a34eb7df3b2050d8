-- CreateTable
CREATE TABLE "providers" (
    "source" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "content" JSON NOT NULL,

    CONSTRAINT "providers_pkey" PRIMARY KEY ("source")
);
