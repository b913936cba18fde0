import { Monitor, Moon, Sun } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { create } from 'zustand';
import type { Theme } from '../../shared/requests/appearance.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { act } from '../workbench/app-store.ts';
import type { Contribution } from '../workbench/contribution.ts';

const CHOICES = [
  { theme: 'system', title: 'Theme: as the system', Icon: Monitor },
  { theme: 'light', title: 'Theme: light', Icon: Sun },
  { theme: 'dark', title: 'Theme: dark', Icon: Moon },
] as const;

const useTheme = create<{ theme?: Theme }>(() => ({}));

async function loadTheme(): Promise<void> {
  useTheme.setState({ theme: await act('getTheme', undefined) });
}

async function chooseTheme(theme: Theme): Promise<void> {
  await act('setTheme', { theme });
  await loadTheme();
}

function ThemeSwitch(): ReactNode {
  const chosen = useTheme(({ theme }) => theme);
  useEffect(() => void loadTheme(), []);
  return (
    <div className="side-item">
      <span className="grow">Theme</span>
      {CHOICES.map(({ theme, title, Icon }) => (
        <IconButton
          key={theme}
          label={title}
          Icon={Icon}
          aria-pressed={theme === chosen}
          onClick={() => void chooseTheme(theme)}
        />
      ))}
    </div>
  );
}

export const contribution: Contribution = {
  sidebar: { rank: 100, Link: ThemeSwitch },
  commands: () => CHOICES.map(({ theme, title }) => ({ title, group: 'Layout', run: () => chooseTheme(theme) })),
};
