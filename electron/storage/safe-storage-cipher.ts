import type { Cipher } from './secret-store.ts';

/** Electron's `safeStorage`. Version 41 has only the synchronous calls, which 45 deprecates. */
export interface SafeStorage {
  isEncryptionAvailable(): boolean;
  getSelectedStorageBackend(): string;
  encryptString(text: string): Buffer;
  decryptString(bytes: Buffer): string;
  encryptStringAsync?(text: string): Promise<Buffer>;
  decryptStringAsync?(bytes: Buffer): Promise<{ result: string }>;
}

export function safeStorageCipher(ready: Promise<SafeStorage>, platform: NodeJS.Platform): Cipher {
  return {
    async protects() {
      const storage = await ready;
      // Linux's fallback encrypts with a key that is the same for everyone.
      if (platform === 'linux' && ['basic_text', 'unknown'].includes(storage.getSelectedStorageBackend())) return false;
      return storage.isEncryptionAvailable();
    },
    async encrypt(text) {
      const storage = await ready;
      return storage.encryptStringAsync?.(text) ?? storage.encryptString(text);
    },
    async decrypt(bytes) {
      const storage = await ready;
      return (await storage.decryptStringAsync?.(bytes))?.result ?? storage.decryptString(bytes);
    },
  };
}
