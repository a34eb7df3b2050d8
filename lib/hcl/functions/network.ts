import ipaddr from 'ipaddr.js'
import { type FunctionTable, integer, orReject, reject, strict, text } from './arguments'
import type { Value } from '../values'

interface Network {
  first: bigint
  prefix: number
  bits: number
}

function parseNetwork(value: Value | undefined): Network {
  const [address, prefix] = orReject('not a CIDR prefix', () => ipaddr.parseCIDR(text(value)))
  const bytes = Buffer.from(address.toByteArray())
  const hostBits = BigInt(bytes.length * 8 - prefix)
  return { first: (BigInt(`0x${bytes.toString('hex')}`) >> hostBits) << hostBits, prefix, bits: bytes.length * 8 }
}

function sizeOf({ bits }: Network, prefix: number): bigint {
  return prefix < 0 || prefix > bits ? reject('the prefix is too long') : 1n << BigInt(bits - prefix)
}

function addressAt(network: Network, offset: bigint): string {
  if (offset < 0n || offset >= sizeOf(network, network.prefix)) reject('the network is too small')
  const hex = (network.first + offset).toString(16).padStart(network.bits / 4, '0')
  return ipaddr.fromByteArray([...Buffer.from(hex, 'hex')]).toString()
}

export const NETWORK_FUNCTIONS: FunctionTable = {
  cidrhost: strict(([cidr, host]) => {
    const network = parseNetwork(cidr)
    const index = BigInt(integer(host))
    return addressAt(network, index < 0n ? sizeOf(network, network.prefix) + index : index)
  }),
  cidrnetmask: strict(([cidr]) => {
    const { prefix, bits } = parseNetwork(cidr)
    return bits === 32 ? ipaddr.IPv4.subnetMaskFromPrefixLength(prefix).toString() : reject('IPv6 has no netmask')
  }),
  cidrsubnet: strict(([cidr, newBits, index]) => {
    const network = parseNetwork(cidr)
    const prefix = network.prefix + integer(newBits)
    return `${addressAt(network, BigInt(integer(index)) * sizeOf(network, prefix))}/${prefix}`
  }),
  cidrsubnets: strict(([cidr, ...extensions]) => {
    const network = parseNetwork(cidr)
    let used = 0n
    return extensions.map((newBits) => {
      const prefix = network.prefix + integer(newBits)
      const size = sizeOf(network, prefix)
      const aligned = ((used + size - 1n) / size) * size
      used = aligned + size
      return `${addressAt(network, aligned)}/${prefix}`
    })
  }),
}
