import './theme.css'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { RecoveryBoundary } from './recovery/RecoveryBoundary.tsx'
import { App } from './shell/App.tsx'

const root = document.getElementById('root')
if (root) {
  createRoot(root).render(
    <StrictMode>
      <RecoveryBoundary>
        <App />
      </RecoveryBoundary>
    </StrictMode>,
  )
}
