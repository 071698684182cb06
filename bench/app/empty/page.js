import { createElement, useEffect } from 'react'
import { createRoot } from 'react-dom/client'

function Page() {
  useEffect(() => void performance.mark('usable'), [])
  return createElement('textarea', { 'aria-label': 'Message', autoFocus: true })
}

createRoot(document.getElementById('root')).render(createElement(Page))
