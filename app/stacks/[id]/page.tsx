import type { Metadata } from 'next'
import { notFound } from 'next/navigation'
import type { ReactNode } from 'react'
import { Unavailable } from '@/components/unavailable'
import { database } from '@/lib/dashboard/connection'
import { loadOpenBoards } from '@/lib/dashboard/load-migration'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { duringOutage } from '@/lib/dashboard/outage'
import { eventsOf, findRetiredStack } from '@/lib/store/history'
import { Readiness } from './readiness'
import { Retired } from './retired'

interface StackPageProps extends PageProps {
  params: Promise<{ id: string }>
}

export async function generateMetadata(props: StackPageProps): Promise<Metadata> {
  const [{ id }, { context }] = await Promise.all([props.params, loadPage(props)])
  return { title: context.kind === 'ready' ? context.view.nameOf(id) : 'Stack' }
}

export default async function StackPage(props: StackPageProps): Promise<ReactNode> {
  const [{ id }, { params, context }] = await Promise.all([props.params, loadPage(props)])
  if (context.kind !== 'ready') return <Unavailable context={context} />
  const { assessment, view } = context
  const stack = assessment.byId.get(id)
  if (stack) {
    const [events, migrations] = await Promise.all([
      duringOutage(eventsOf(database(), id), null),
      duringOutage(loadOpenBoards(view), []),
    ])
    return <Readiness {...{ assessment, stack, events, migrations, params }} />
  }

  const retired = view.retired.find((candidate) => candidate.id === id) ?? (await findRetiredStack(database(), id))
  if (!retired) notFound()
  return (
    <Retired
      name={retired.name}
      since={'retiredAt' in retired ? retired.retiredAt : null}
      events={await eventsOf(database(), id)}
    />
  )
}
