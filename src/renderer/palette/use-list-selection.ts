import { useState } from 'react'

/** Tracks the selected value. Defaults to the first of `values`, and resets when `query` changes. */
export function useListSelection(
  query: string,
  values: string[],
): { selectedValue: string; onSelectionChange: (value: string) => void } {
  const [userSelection, setUserSelection] = useState({ query, value: '' })
  return {
    selectedValue:
      userSelection.query === query && values.includes(userSelection.value) ? userSelection.value : (values[0] ?? ''),
    onSelectionChange: (value) => setUserSelection({ query, value }),
  }
}
