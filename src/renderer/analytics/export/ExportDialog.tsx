import { type ReactNode, useEffect, useState } from 'react'
import {
  EXPORT_FORMATS,
  type ExportFormat,
  type ExportProgress,
  FORMAT_NAMES,
} from '../../../shared/labels/label-export.ts'
import type { LabelFilter } from '../../../shared/labels/label-filter.ts'
import { getErrorMessage } from '../../../shared/util/errors.ts'
import { callMain, withErrorToast } from '../../state/ipc.ts'
import { showToast } from '../../state/toasts.ts'
import { useIpcQuery } from '../../state/use-ipc-query.ts'
import {
  Button,
  Callout,
  Checkbox,
  Dialog,
  formatCount,
  formatNumber,
  formatTime,
  Progress,
  SegmentedControl,
} from '../../ui/index.ts'
import { ExportPreviewTable } from './ExportPreviewTable.tsx'

const FORMAT_OPTIONS = EXPORT_FORMATS.map((value) => ({ value, label: FORMAT_NAMES[value] }))

function describeFilter({ from, to, ...fieldFilters }: LabelFilter): string {
  const parts = [
    from !== undefined && `from ${formatTime(from)}`,
    to !== undefined && `before ${formatTime(to)}`,
    ...Object.entries(fieldFilters).map(([key, value]) => value && `${key === 'origin' ? 'source' : key} ${value}`),
  ].filter(Boolean)
  return parts.length > 0 ? `Filtered as on the page: ${parts.join(' · ')}` : 'Every decision, with what came of it.'
}

export function ExportDialog(props: { filter: LabelFilter; onClose: () => void }): ReactNode {
  const { onClose } = props
  // Snapshot `filter` on mount, so that the export matches the preview.
  const [filter] = useState(props.filter)
  const [format, setFormat] = useState<ExportFormat>('jsonl')
  const [training, setTraining] = useState(false)
  const [isSaving, setIsSaving] = useState(false)
  const [progress, setProgress] = useState<ExportProgress | null>(null)
  const [saveErrorMessage, setSaveErrorMessage] = useState<string | null>(null)

  useEffect(() => window.turnout.on('export', setProgress), [])
  const { data: preview = null, error: previewError } = useIpcQuery({
    key: ['export.preview', filter, training],
    fetchData: () => callMain('export.preview', { filter, training }),
  })
  const errorMessage = saveErrorMessage ?? previewError?.message
  useEffect(() => () => void withErrorToast(callMain('export.cancel')), [])

  const updateTraining = (checked: boolean): void => {
    setTraining(checked)
    setSaveErrorMessage(null)
  }

  const saveExport = async (): Promise<void> => {
    if (isSaving || !preview) return
    setIsSaving(true)
    setProgress(null)
    setSaveErrorMessage(null)
    try {
      const exportResult = await callMain('export.save', { filter, training, format })
      if (!exportResult) return
      showToast(`Exported ${formatCount(exportResult.rowCount, 'label')} to ${exportResult.path}`)
      onClose()
    } catch (error) {
      setSaveErrorMessage(getErrorMessage(error))
    } finally {
      setIsSaving(false)
    }
  }

  const footer = (
    <>
      {isSaving && progress && (
        <div className="mr-2 flex flex-1 items-center gap-3 text-faint text-xs tabular-nums">
          <Progress label="Export progress" value={progress.done / progress.total} className="flex-1" />
          {formatNumber(progress.done)} of {formatNumber(progress.total)}
        </div>
      )}
      <Button onClick={isSaving ? () => withErrorToast(callMain('export.cancel')) : onClose}>
        {isSaving ? 'Stop' : 'Cancel'}
      </Button>
      <Button type="submit" variant="primary" busy={isSaving} disabled={!preview}>
        Save…
      </Button>
    </>
  )
  return (
    <Dialog
      wide
      title="Export labels"
      description={describeFilter(filter)}
      onClose={onClose}
      onSubmit={saveExport}
      footer={footer}
    >
      <fieldset disabled={isSaving} className="flex flex-col gap-4 disabled:opacity-55">
        <SegmentedControl label="Format" value={format} onChange={setFormat} options={FORMAT_OPTIONS} />
        <div>
          <Checkbox checked={training} onChange={updateTraining}>
            Add prompts, for training
          </Checkbox>
          <p className="pl-5 text-faint text-xs">
            {training
              ? 'The file will hold what you typed. Private rows are always left out.'
              : 'Without this, the file holds codes and numbers, and no message text.'}
          </p>
        </div>
      </fieldset>
      {(preview || !errorMessage) && <ExportPreviewTable preview={preview} />}
      {errorMessage && <Callout tone="danger">{errorMessage}</Callout>}
    </Dialog>
  )
}
