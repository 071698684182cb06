/** Creates a minimal PDF with one page per element of `lines`. An empty string produces a blank page. */
export function createPdf(...lines: string[]) {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${lines.length} /Kids [${lines.map((_, pageIndex) => `${4 + 2 * pageIndex} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...lines.flatMap((line, pageIndex) => {
      const contentStream = `BT /F 12 Tf 20 100 Td (${line}) Tj ET`
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 200] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * pageIndex} 0 R >>`,
        `<< /Length ${contentStream.length} >>\nstream\n${contentStream}\nendstream`,
      ]
    }),
  ]
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('')
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`)
}
