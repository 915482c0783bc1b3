import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { showDialog } from "./dialogs";
import { Form } from "./Form";
import { focusIn } from "./focus";

interface ModalProps {
  onClose: () => void;
  children: ReactNode;
}

/** A bare dialog. Focus starts on the element marked `data-autofocus`. */
export function Modal({ onClose, children }: ModalProps) {
  const focusMarked = (event: Event) => {
    event.preventDefault();
    focusIn(event.target as Element);
  };
  return (
    <Radix.Root open onOpenChange={() => onClose()}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content
          className="dialog"
          aria-describedby={undefined}
          onOpenAutoFocus={focusMarked}
          onInteractOutside={(event) =>
            (event.target as Element).closest(".toast") && event.preventDefault()
          }
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const ModalTitle = Radix.Title;

interface DialogProps extends ModalProps {
  title: string;
  footer?: ReactNode;
  onSubmit?: () => void;
}

/** In a text area, Enter alone starts a line. */
function submitOnControlEnter(event: KeyboardEvent) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
  event.preventDefault();
  event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.click();
}

export function Dialog({ title, footer, onClose, onSubmit, children }: DialogProps) {
  return (
    <Modal onClose={onClose}>
      <Form className="fill" onKeyDown={submitOnControlEnter} onSubmit={onSubmit}>
        <header className="row">
          <ModalTitle>{title}</ModalTitle>
          <IconButton className="push" icon={X} label="Close" onClick={() => onClose()} />
        </header>
        <div className="dialog-body stack">{children}</div>
        {footer && <footer className="row">{footer}</footer>}
      </Form>
    </Modal>
  );
}

/** Asks before something that cannot be undone. */
export async function confirm(title: string, body: ReactNode, verb: string): Promise<boolean> {
  const agreed = await showDialog<boolean>("confirm", (close) => (
    <Dialog
      title={title}
      onClose={close}
      footer={
        <>
          <Button data-autofocus onClick={() => close()}>
            Cancel
          </Button>
          <Button tone="danger" onClick={() => close(true)}>
            {verb}
          </Button>
        </>
      }
    >
      <p>{body}</p>
    </Dialog>
  ));
  return agreed === true;
}
