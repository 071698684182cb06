import {
  Boxes,
  ChartNoAxesColumn,
  GraduationCap,
  type LucideIcon,
  MessageSquare,
  Network,
  Settings2,
  UsersRound,
  Webhook,
  Wrench,
} from 'lucide-react'
import { type ComponentType, lazy } from 'react'
import { ChatPage } from '../chat/ChatPage.tsx'
import type { PageName } from '../state/navigation.ts'

/** In sidebar order. The chat page is the initial page, so only the others are lazy-loaded. */
export const PAGES: Record<PageName, { label: string; icon: LucideIcon; Component: ComponentType }> = {
  chat: { label: 'Chat', icon: MessageSquare, Component: ChatPage },
  roles: {
    label: 'Roles',
    icon: UsersRound,
    Component: lazy(async () => ({ default: (await import('../roles/RolesPage.tsx')).RolesPage })),
  },
  models: {
    label: 'Models',
    icon: Boxes,
    Component: lazy(async () => ({ default: (await import('../models/ModelsPage.tsx')).ModelsPage })),
  },
  tools: {
    label: 'Tools',
    icon: Wrench,
    Component: lazy(async () => ({ default: (await import('../tools/ToolsPage.tsx')).ToolsPage })),
  },
  hooks: {
    label: 'Hooks',
    icon: Webhook,
    Component: lazy(async () => ({ default: (await import('../hooks/HooksPage.tsx')).HooksPage })),
  },
  gateway: {
    label: 'Gateway',
    icon: Network,
    Component: lazy(async () => ({ default: (await import('../gateway/GatewayPage.tsx')).GatewayPage })),
  },
  analytics: {
    label: 'Analytics',
    icon: ChartNoAxesColumn,
    Component: lazy(async () => ({ default: (await import('../analytics/AnalyticsPage.tsx')).AnalyticsPage })),
  },
  learning: {
    label: 'Learning',
    icon: GraduationCap,
    Component: lazy(async () => ({ default: (await import('../learning/LearningPage.tsx')).LearningPage })),
  },
  settings: {
    label: 'Settings',
    icon: Settings2,
    Component: lazy(async () => ({ default: (await import('../settings/SettingsPage.tsx')).SettingsPage })),
  },
}
