import type { Metadata } from 'next'
import { notFound, redirect } from 'next/navigation'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Unavailable } from '@/components/unavailable'
import { database } from '@/lib/dashboard/connection'
import { loadOpenBoards } from '@/lib/dashboard/load-migration'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { duringOutage } from '@/lib/dashboard/outage'
import { hrefOf, stackHref } from '@/lib/dashboard/urls'
import { eventsOf, findRetiredStack } from '@/lib/store/history'
import { NotConcerned } from './not-concerned'
import { Readiness } from './readiness'
import { Retired } from './retired'

interface StackPageProps extends PageProps {
  params: Promise<{ id: string }>
}

export async function generateMetadata(props: StackPageProps): Promise<Metadata> {
  const [{ id }, { context }] = await Promise.all([props.params, loadPage(props)])
  return { title: context.kind === 'ready' ? context.view.nameOf(id) : 'Stack' }
}

export default withScan(StackPage)

async function StackPage(props: StackPageProps): Promise<ReactNode> {
  const [{ id }, { params, context }] = await Promise.all([props.params, loadPage(props)])
  if (context.kind !== 'ready') return <Unavailable context={context} />
  const { assessment, view } = context
  const joinedTo = !view.byId.has(id) && view.joinedIds.get(id)
  if (joinedTo) redirect(hrefOf(stackHref(joinedTo), { target: params.get('target') }))
  const stack = assessment.byId.get(id)
  if (stack) {
    const formerId = [...view.joinedIds].find(([, joined]) => joined === id)?.[0]
    const [events, migrations] = await Promise.all([
      duringOutage(eventsOf(database(), id, formerId), null),
      duringOutage(loadOpenBoards(view), []),
    ])
    return <Readiness {...{ assessment, stack, events, migrations, params }} />
  }
  const facts = view.byId.get(id)
  if (facts) return <NotConcerned assessment={assessment} facts={facts} />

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
