import { ActionItems } from "../actions/action";
import { showShortcuts } from "../actions/registry";
import { Menu } from "../kit/Menu";
import { checkSetup } from "../setup/actions";
import { helpActions } from "./actions";

export function HelpMenu() {
  return (
    <Menu trigger={<button type="button">Help</button>}>
      <ActionItems actions={[...helpActions, showShortcuts, checkSetup]} />
    </Menu>
  );
}
