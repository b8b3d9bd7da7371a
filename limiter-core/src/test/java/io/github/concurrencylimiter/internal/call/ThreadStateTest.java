package io.github.concurrencylimiter.internal.call;

import static io.github.concurrencylimiter.testing.Leaks.eventually;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.testing.ManualTimer;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.Test;

/** What a call leaves on a thread that lives longer than the application. */
class ThreadStateTest {

    @Test
    void threadKeepsNoClassLoaderAliveAfterItsCalls() throws Exception {
        WeakReference<ClassLoader> undeployed = deployAndCall();

        eventually().until(() -> {
            System.gc();
            return undeployed.get() == null;
        });
    }

    private static WeakReference<ClassLoader> deployAndCall() throws Exception {
        URL[] classes = {locationOf(ConcurrencyLimiter.class), locationOf(Application.class)};
        try (URLClassLoader loader = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
            ((Runnable) loader.loadClass(Application.class.getName())
                            .getConstructor()
                            .newInstance())
                    .run();
            return new WeakReference<>(loader);
        }
    }

    private static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    public static final class Application implements Runnable {
        @Override
        public void run() {
            // The real timer has a thread of its own, which ends only after minutes.
            ConcurrencyLimiter limiter = new ManualTimer()
                    .timing(ConcurrencyLimiter.builder("orders"))
                    .maxConcurrent(1)
                    .maxConcurrentPerKey(1)
                    .build();
            limiter.run(() -> {});
            limiter.forKey(this).run(() -> limiter.run(() -> {}));
            CallContext.current().withTenant(this).run(() -> limiter.run(() -> {}));
            limiter.callAsync(() -> completedFuture(true)).join();
        }
    }
}
