import type { ReactNode } from 'react'
import { useLazyModule } from '../ui/use-lazy-module.ts'
import type { SearchQueryProps } from './SearchQuery.ts'

const loadQueryModule = (): Promise<typeof import('./SearchQuery.ts')> => import('./SearchQuery.ts')

/** The search dialogs are in the startup bundle, but the query library is loaded only when one of them opens. */
export function LazySearchQuery(props: SearchQueryProps): ReactNode {
  const queryModule = useLazyModule(loadQueryModule, true)
  return queryModule && <queryModule.SearchQuery {...props} />
}
