import { execFileSync } from 'node:child_process'
import { rmSync, statfsSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { openDatabase } from '@/lib/store/open'
import { bundledCli, tfleet } from '../support/cli'
import { writeFleet } from '../support/fleet'
import { query } from '../support/postgres'
import { fleetOf } from '../support/readiness'
import { temporaryDirectory } from '../support/temporary'
import { until } from '../support/until'

const MIB = 2 ** 20
const DISK_IS_FULL = /^(?!.*(damaged|move it away)).*disk is full/s

/** A data folder on a small file system of its own. Mounting it needs root. */
function smallDisk() {
  const disk = temporaryDirectory()
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=120m,nr_inodes=5000', 'tmpfs', disk])
  onTestFinished(() => void execFileSync('umount', ['--lazy', disk]))
  const cwd = dirname(writeFleet(fleetOf({ app: '1.5.7', dns: '1.5.7' })))
  const run = (...args: string[]) => tfleet([...args, '--data-dir', join(disk, 'data')], { cwd })
  const filler = join(disk, 'filler')
  return {
    disk,
    directory: join(disk, 'data', 'database'),
    run,
    leave(bytes: number) {
      const { bavail, bsize } = statfsSync(disk)
      writeFileSync(filler, Buffer.alloc(bavail * bsize - bytes))
    },
    free: () => rmSync(filler),
    stacks: async () => JSON.parse((await run('report', '--target', '1.9.8', '--format', 'json')).stdout).stacks.length,
  }
}

it('names a full disk as the database is made and as it is opened, and goes on once there is room', async () => {
  const { disk, run, leave, free, stacks } = smallDisk()
  const failure = { code: 2, stderr: expect.stringMatching(DISK_IS_FULL) }
  leave(10 * MIB)
  expect(await run('scan')).toMatchObject(failure)
  free()
  expect((await run('scan')).code).toBe(0)

  leave(0)
  expect(await run('scan')).toMatchObject(failure)
  free()

  // With no inode left there is no room even for the socket, as on a full ext4.
  const { files, ffree } = statfsSync(disk)
  execFileSync('mount', ['-o', `remount,nr_inodes=${files - ffree}`, disk])
  expect(await run('scan')).toMatchObject(failure)
  execFileSync('mount', ['-o', `remount,nr_inodes=${files}`, disk])
  expect(await stacks()).toBe(2)
})

it('says that the disk is full when the log cannot grow, and comes back by itself with nothing lost', async () => {
  const { directory, run, leave, free, stacks } = smallDisk()
  expect((await run('scan')).code).toBe(0)
  const notes: string[] = []
  const keeperCommand = [await bundledCli(), 'embedded-database']
  const { url, whyAway, close } = await openDatabase({ kind: 'embedded', directory, keeperCommand }, (note) =>
    notes.push(note),
  )
  try {
    leave(5 * MIB)
    await expect(query(url, "SELECT pg_logical_emit_message(true, 'filler', repeat('x', 20000000))")).rejects.toThrow()
    expect(await until('the cause', () => notes[0])).toMatch(DISK_IS_FULL)
    await until('a failed start', () => whyAway()?.includes('cannot be opened'))
    expect(await run('scan')).toMatchObject({ code: 2, stderr: expect.stringMatching(DISK_IS_FULL) })
    free()
    await until('the database', () => query(url, 'SELECT 1').catch(() => null))
    expect([whyAway(), await stacks()]).toEqual([null, 2])
  } finally {
    await close()
  }
})
