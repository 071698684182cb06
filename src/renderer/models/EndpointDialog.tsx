import { PlugZap } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import type { ConnectionReport } from '../../shared/endpoints/endpoint-state.ts'
import type { Tier, Zone } from '../../shared/endpoints/models.ts'
import { nameSchema } from '../../shared/settings/settings.ts'
import { getErrorMessage } from '../../shared/util/errors.ts'
import { generateUniqueName } from '../settings/unique-name.ts'
import { useEndpointRegistry } from '../state/endpoint-registry.ts'
import { callMain } from '../state/ipc.ts'
import { useSettings } from '../state/settings.ts'
import { showToast } from '../state/toasts.ts'
import { Button, Callout, Dialog, Field, Input } from '../ui/index.ts'
import { ScrollIntoView } from '../ui/SaveDialog.tsx'
import { ConnectionTestResult, ModelTierFields, ZoneSelector } from './EndpointFields.tsx'
import { createHeaderRow, EndpointOptions, getHeaderError } from './EndpointOptions.tsx'

/** Edits the endpoint named `endpoint`, or adds one if `endpoint` is undefined. */
export function EndpointDialog({ endpoint, onClose }: { endpoint?: string; onClose: () => void }): ReactNode {
  const endpoints = useEndpointRegistry()?.endpoints ?? []
  const existingEndpoint = endpoints.find(({ name }) => name === endpoint)
  const endpointSettings = useSettings().endpoints?.[endpoint ?? '']
  const configuredZone = endpointSettings?.zone
  const [name, setName] = useState(
    endpoint ??
      generateUniqueName(
        'dgx',
        endpoints.map((other) => other.name),
      ),
  )
  const [address, setAddress] = useState(existingEndpoint?.url ?? '')
  const [key, setKey] = useState('')
  const [ca, setCa] = useState(endpointSettings?.ca ?? '')
  const [headers, setHeaders] = useState(() =>
    (endpointSettings?.headers ?? []).map((header) => createHeaderRow(header)),
  )
  const [zone, setZone] = useState<Zone | ''>(configuredZone ?? existingEndpoint?.zone ?? '')
  const [confirmNetwork, setConfirmNetwork] = useState(false)
  const [model, setModel] = useState('')
  const [tier, setTier] = useState<Tier>('capable')
  const [report, setReport] = useState<ConnectionReport | null>(null)
  const [pendingAction, setPendingAction] = useState<'test' | 'save' | null>(null)
  const [error, setError] = useState<string | null>(null)
  /** Incremented on each request and address change, so that stale responses are ignored. */
  const latestRequestId = useRef(0)

  const nonEmptyHeaders = headers
    .filter((row) => row.name || row.value)
    .map((row) => ({ name: row.name, value: row.value }))
  const canTest = Boolean(address.trim()) && !headers.some(getHeaderError)
  const draft = { editing: endpoint, address, key, ca, headers: nonEmptyHeaders, confirmNetwork, model }
  const endpointAtSameAddress = address === existingEndpoint?.url ? existingEndpoint : undefined
  const server = report?.server ?? endpointAtSameAddress
  const nameError = nameSchema.safeParse(name.trim()).error?.issues[0]?.message

  async function runAction(
    action: 'test' | 'save',
    sendRequest: (isLatestRequest: () => boolean) => Promise<void>,
  ): Promise<void> {
    const requestId = ++latestRequestId.current
    const isLatestRequest = (): boolean => requestId === latestRequestId.current
    setPendingAction(action)
    setError(null)
    await sendRequest(isLatestRequest).catch(
      (requestError) => isLatestRequest() && setError(getErrorMessage(requestError)),
    )
    if (isLatestRequest()) setPendingAction(null)
  }

  const testConnection = (): Promise<void> =>
    runAction('test', async (isLatestRequest) => {
      const connectionReport = await callMain('endpoints.test', draft)
      if (!isLatestRequest()) return
      setReport(connectionReport)
      if (!endpoint && !model) setModel(connectionReport.server?.models[0]?.name ?? '')
    })

  const saveEndpoint = (): Promise<void> =>
    runAction('save', async () => {
      if (!server || !zone) return
      const endpointToSave = {
        ...draft,
        address: report?.address?.url ?? address,
        name: name.trim(),
        kind: server.kind,
      }
      const { isKeyInMemoryOnly } = await callMain('endpoints.save', { ...endpointToSave, zone, tier })
      if (isKeyInMemoryOnly) showToast('No keychain is available, so the key and headers last until you quit Turnout.')
      onClose()
    })

  /**
   * Sets `address` and resets the test report, model, zone and network confirmation, which applied to the previous
   * address.
   */
  function changeAddress(value: string): void {
    latestRequestId.current++
    setAddress(value)
    setPendingAction(null)
    setReport(null)
    setModel('')
    setZone('')
    setConfirmNetwork(false)
  }

  /** While this is false, submitting the form runs the connection test instead of saving. */
  const canSave = Boolean(server && zone) && !nameError
  const footer = (
    <>
      {server && !zone && <p className="mr-auto text-faint text-xs">Say where it runs to continue.</p>}
      <Button onClick={onClose}>Cancel</Button>
      <Button
        type="submit"
        variant={server ? 'primary' : 'secondary'}
        busy={pendingAction === 'save'}
        disabled={!canSave || !canTest || pendingAction !== null}
      >
        {endpoint ? 'Save' : 'Add endpoint'}
      </Button>
    </>
  )

  return (
    <Dialog
      wide
      title={endpoint ? `Edit ${endpoint}` : 'Add an endpoint'}
      onClose={onClose}
      onSubmit={canSave ? saveEndpoint : testConnection}
      footer={footer}
    >
      <div className="grid grid-cols-[1fr_9rem] gap-3">
        <Field label="Address" hint="A server running vLLM, NIM, SGLang, llama.cpp or Ollama.">
          <Input
            autoFocus
            value={address}
            placeholder="spark-abcd.local:8000"
            onChange={(event) => changeAddress(event.target.value)}
          />
        </Field>
        <Field label="Name" error={nameError}>
          <Input value={name} disabled={Boolean(endpoint)} onChange={(event) => setName(event.target.value)} />
        </Field>
        <Field label="API key" hint="Kept in your system’s keychain, and sent only to this address.">
          <Input
            type="password"
            autoComplete="off"
            value={key}
            placeholder={endpointAtSameAddress ? 'Unchanged' : 'If the server needs one'}
            onChange={(event) => setKey(event.target.value)}
          />
        </Field>
        <Button
          type={canSave ? 'button' : 'submit'}
          className="mt-6.5"
          variant={server ? 'secondary' : 'primary'}
          icon={PlugZap}
          busy={pendingAction === 'test'}
          disabled={!canTest || pendingAction !== null}
          onClick={canSave ? testConnection : undefined}
        >
          Test connection
        </Button>
      </div>
      <EndpointOptions
        ca={ca}
        headers={headers}
        storedHeaderNames={(endpointAtSameAddress && endpointSettings?.headers) || []}
        onCaChange={setCa}
        onHeadersChange={setHeaders}
      />
      {report && pendingAction !== 'test' && (
        <ScrollIntoView>
          <ConnectionTestResult report={report} />
        </ScrollIntoView>
      )}
      {server && (
        <>
          <ModelTierFields
            models={server.models}
            model={model}
            tier={tier}
            onModelChange={setModel}
            onTierChange={setTier}
          />
          <ZoneSelector
            zone={zone}
            allowDeviceZone={report?.address?.loopback || (endpointAtSameAddress?.zone ?? '') === 'device'}
            network={
              report?.address?.network ??
              (configuredZone === 'campus' && existingEndpoint?.zone === 'campus' ? 'confirmed' : 'untested')
            }
            confirmed={confirmNetwork}
            onZoneChange={setZone}
            onConfirm={setConfirmNetwork}
          />
        </>
      )}
      {error && (
        <ScrollIntoView>
          <Callout tone="danger">{error}</Callout>
        </ScrollIntoView>
      )}
    </Dialog>
  )
}
