import type { KeyboardEvent, PointerEvent } from "react";

interface SplitterProps {
  label: string;
  /** The edge of the window that the resized panel touches. */
  side: "left" | "right";
  width: number;
  min: number;
  max: number;
  onResize: (width: number) => void;
}

const KEY_STEPS: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 };

export function Splitter({ label, side, width, min, max, onResize }: SplitterProps) {
  const resize = (to: number) => onResize(Math.round(Math.min(max, Math.max(min, to))));
  const grab = (event: PointerEvent) => {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  const drag = ({ currentTarget, pointerId, clientX }: PointerEvent) => {
    if (currentTarget.hasPointerCapture(pointerId))
      resize(side === "left" ? clientX : innerWidth - clientX);
  };
  const step = ({ key }: KeyboardEvent) => {
    const by = KEY_STEPS[key];
    if (by) resize(side === "left" ? width + by : width - by);
  };
  return (
    <hr
      className="splitter"
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={min}
      aria-valuemax={max}
      onPointerDown={grab}
      onPointerMove={drag}
      onKeyDown={step}
    />
  );
}
