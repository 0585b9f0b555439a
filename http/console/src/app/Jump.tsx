export default function Jump(_: { onClose: () => void }) {
  return null;
}
