package io.github.concurrencylimiter.spring.client;

import io.github.concurrencylimiter.ConcurrencyLimiter;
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
    record Entry(String setting, UrlPattern url, ConcurrencyLimiter limiter, ClientLimit limit) {}

    private final List<ConcurrencyLimiterProperties.Client> settings;
    private final SingletonSupplier<List<Entry>> entries;

    ClientTable(ConcurrencyLimiterProperties properties, Supplier<LimiterCatalog> catalog) {
        this.settings = properties.enabled() ? properties.clients() : List.of();
        this.entries = SingletonSupplier.of(() -> read(catalog.get()));
    }

    boolean isEmpty() {
        return settings.isEmpty();
    }

    List<Entry> entries() {
        return entries.obtain();
    }

    /** The limit of the first entry that matches, if any. */
    @Nullable
    ClientLimit limitFor(URI url) {
        for (Entry entry : entries()) {
            if (entry.url().matches(url)) {
                return entry.limit();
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
            LimiterUse use = catalog.use(client, setting);
            if (client.perHost()) {
                use.requireKeys("per-host");
            }
            ClientLimit limit = new ClientLimit(use.limiter(), use.view(), client.perHost());
            read.add(new Entry(setting, url, use.limiter(), limit));
        }
        return List.copyOf(read);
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
