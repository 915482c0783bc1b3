/** A share from 0 to 1 as a bar and a percentage. It turns amber, then red, as it fills. */
export function Meter({ label, share }: { label: string; share: number }) {
  const tone = share >= 0.9 ? "red" : share >= 0.7 ? "amber" : "accent";
  return (
    <span className="row gauge">
      <progress className={`meter ${tone}`} aria-label={label} value={share} />
      {Math.round(100 * share)}%
    </span>
  );
}
