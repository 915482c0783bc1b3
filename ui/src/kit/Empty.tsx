import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}

export function Empty({ icon: Icon, title, children, actions }: EmptyProps) {
  return (
    <div className="empty stack">
      <Icon />
      <h2>{title}</h2>
      {children && <p className="muted">{children}</p>}
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}
