package io.github.concurrencylimiter.spring.client.setup;

import io.github.concurrencylimiter.Limiter;
import io.github.concurrencylimiter.spring.client.call.ClientLimit;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.registry.LimiterCatalog;
import io.github.concurrencylimiter.spring.registry.LimiterUse;
import io.github.concurrencylimiter.spring.settings.ConcurrencyLimiterProperties;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * Says which limit applies to a URL. It is filled on first use, which may be a request from a bean that is still being
 * made.
 */
final class ClientTable {

    /**
     * One entry of {@code clients}, checked and parsed.
     *
     * @param setting where it is configured, which messages and holders show in place of its URL
     */
    private record Entry(String setting, UrlPattern url, ClientLimit limit, boolean perHost) {

        ClientLimit limitFor(URI matched) {
            Limiter limiter = limit.limiter();
            return perHost && limiter != null
                    ? new ClientLimit(
                            limiter.forKey(Authority.of(matched).host()), limit.priority(), limit.propagates())
                    : limit;
        }
    }

    private final List<ConcurrencyLimiterProperties.Client> settings;
    private final SingletonSupplier<List<Entry>> entries;

    ClientTable(ConcurrencyLimiterProperties properties, Supplier<LimiterCatalog> catalog) {
        this.settings = properties.enabled() ? properties.clients() : List.of();
        this.entries = SingletonSupplier.of(() -> read(catalog.get()));
    }

    boolean isEmpty() {
        return settings.isEmpty();
    }

    /** Stops the start if an entry has a mistake. */
    void check() {
        entries.obtain();
    }

    /**
     * The limit of the first entry that matches either URL, if any.
     *
     * @param given by the application
     * @param sentTo differs if a load balancer or an interceptor has changed it
     */
    @Nullable
    ClientLimit limitFor(URI given, URI sentTo) {
        boolean changed = !sentTo.equals(given);
        for (Entry entry : entries.obtain()) {
            if (entry.url().matches(given)) {
                return entry.limitFor(given);
            }
            if (changed && entry.url().matches(sentTo)) {
                return entry.limitFor(sentTo);
            }
        }
        return null;
    }

    private List<Entry> read(LimiterCatalog catalog) {
        List<Entry> read = new ArrayList<>();
        for (ConcurrencyLimiterProperties.Client client : settings) {
            String setting = "concurrency-limiter.clients[" + read.size() + "]";
            UrlPattern url = UrlPattern.parse(client.url(), setting + ".url");
            checkNotHidden(setting, url, read);
            ClientLimit limit =
                    new ClientLimit(limiterOf(client, setting, catalog), client.priority(), client.propagate());
            read.add(new Entry(setting, url, limit, client.perHost()));
        }
        return List.copyOf(read);
    }

    private static @Nullable Limiter limiterOf(
            ConcurrencyLimiterProperties.Client client, String setting, LimiterCatalog catalog) {
        if (client.limiter() == null && client.propagate() && !client.perHost()) {
            return null;
        }
        LimiterUse use = catalog.use(client, setting);
        if (client.perHost()) {
            use.requireKeys("per-host");
        }
        return use.view();
    }

    private static void checkNotHidden(String setting, UrlPattern url, List<Entry> earlier) {
        for (Entry wider : earlier) {
            if (wider.url().covers(url)) {
                throw new LimiterSetupException(
                        setting + " can never apply: the first entry that matches wins, and all its requests match "
                                + wider.setting() + ".",
                        "Move it above " + wider.setting() + ", or remove it.");
            }
        }
    }
}
