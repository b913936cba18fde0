/** What Esc would do now, for the stage and the notes window. */
export const escapeLabel = (showsTraffic = false): string => (showsTraffic ? 'Esc Close traffic' : 'Esc Leave');
