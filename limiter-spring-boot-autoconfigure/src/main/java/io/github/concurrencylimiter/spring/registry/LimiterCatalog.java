package io.github.concurrencylimiter.spring.registry;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.LimiterControl;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.settings.LimitedEntry;
import io.github.concurrencylimiter.spring.settings.LimiterNames;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.StringUtils;

/**
 * Every limiter and executor of the application, in one space of names.
 *
 * <p>Beans join as late as they can: when a name is not among the configured ones, when everything is listed, and in
 * any case once the singletons exist. So a limiter bean may itself depend on the registry, or on a limited bean.
 */
public final class LimiterCatalog implements LimiterRegistry, SmartInitializingSingleton {

    private final ConfigurableListableBeanFactory beans;

    // Keyed by canonical name.
    private final ConcurrentMap<String, CatalogEntry> entries = new ConcurrentSkipListMap<>();

    private volatile boolean complete;

    /** Makes a catalog that the factory's singleton limiters and executors join, default candidates or not. */
    public LimiterCatalog(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Adds a limiter from the settings, with the stores that hold its permits if it has {@code scope: cluster}. */
    public void addConfigured(ConcurrencyLimiter limiter, @Nullable ClusterStores cluster, boolean showsKeys) {
        add(new CatalogEntry(limiter, settingsOf(limiter.name()), cluster, showsKeys));
    }

    @Override
    public ConcurrencyLimiter get(String name) {
        return require(name, "A call to LimiterRegistry.get");
    }

    /**
     * The limiter of this name.
     *
     * @param usedBy the subject of the failure's sentence, such as {@code OrderService.place(Order)}
     * @throws LimiterSetupException if there is none
     */
    public ConcurrencyLimiter require(String name, String usedBy) {
        return find(name, ConcurrencyLimiter.class).orElseThrow(() -> unknown(name, usedBy));
    }

    /** The use that an entry makes of its limiter. Messages and holders name it by its setting. */
    public LimiterUse use(LimitedEntry entry, String setting) {
        return use(entry, setting, setting, setting);
    }

    /** As {@link #use(LimitedEntry, String)}, for an entry that is better known by a label, such as its path. */
    public LimiterUse use(LimitedEntry entry, String setting, String label) {
        return use(entry, setting, setting + " (" + label + ")", label);
    }

    /** The use that a method, such as {@code OrderService.place(Order)}, makes of the limiter of this name. */
    public LimiterUse use(String name, String method) {
        ConcurrencyLimiter limiter = require(name, method);
        return new LimiterUse(limiter, limiter, option -> "The " + option + " of " + method);
    }

    private LimiterUse use(LimitedEntry entry, String setting, String subject, String origin) {
        String name = entry.limiter();
        if (name == null) {
            throw new LimiterSetupException(
                    subject + " has no limiter.",
                    "Name one of concurrency-limiter.instances in " + setting + ".limiter.");
        }
        ConcurrencyLimiter limiter = require(name, subject);
        return new LimiterUse(limiter, limiter.withOrigin(origin), option -> setting + "." + option)
                .withPriority(entry.priority());
    }

    @Override
    public Collection<ConcurrencyLimiter> all() {
        return entries().stream()
                .map(CatalogEntry::control)
                .filter(ConcurrencyLimiter.class::isInstance)
                .map(ConcurrencyLimiter.class::cast)
                .toList();
    }

    /** Every limiter and executor, in order of name. */
    public List<CatalogEntry> entries() {
        if (!complete) {
            addBeans();
        }
        return List.copyOf(entries.values());
    }

    /** Boot never makes a bean of this interface lazy, so the settings and names are checked at every start. */
    @Override
    public void afterSingletonsInstantiated() {
        addBeans();
        complete = true;
    }

    private <T> Optional<T> find(String name, Class<T> type) {
        String key = LimiterNames.canonical(name);
        if (!complete && !entries.containsKey(key)) {
            addBeans();
        }
        return Optional.ofNullable(entries.get(key))
                .map(CatalogEntry::control)
                .filter(type::isInstance)
                .map(type::cast);
    }

    private void addBeans() {
        for (Class<? extends LimiterControl> type : List.of(ConcurrencyLimiter.class, LimitedExecutor.class)) {
            for (String beanName : beans.getBeanNamesForType(type, false, true)) {
                // A factory method that returned null leaves a placeholder of another type, and a mock has no name.
                if (!beans.isCurrentlyInCreation(beanName)
                        && beans.getBean(beanName) instanceof LimiterControl bean
                        && StringUtils.hasText(bean.name())) {
                    add(new CatalogEntry(bean, "the bean '" + beanName + "'", null, false));
                }
            }
        }
    }

    private void add(CatalogEntry entry) {
        CatalogEntry earlier = entries.putIfAbsent(LimiterNames.canonical(entry.name()), entry);
        if (earlier != null && !earlier.control().equals(entry.control())) {
            throw LimiterNames.nameTaken(entry.name(), earlier.declaredBy(), entry.declaredBy());
        }
    }

    private static String settingsOf(String name) {
        return "concurrency-limiter.instances." + LimiterNames.asKey(name);
    }

    private LimiterSetupException unknown(String name, String usedBy) {
        if (find(name, LimitedExecutor.class).isPresent()) {
            return new LimiterSetupException(
                    usedBy + " names the limiter '" + name + "', which is an executor.",
                    "Use the executor with @Async(\"" + name + "\"), or name one of concurrency-limiter.instances.");
        }
        List<String> names = all().stream().map(ConcurrencyLimiter::name).toList();
        String setting = settingsOf(name) + ".max-concurrent";
        return new LimiterSetupException(
                usedBy + " names the limiter '" + name + "', which is not configured.",
                LimiterNames.nearest(name, names)
                        .map(nearest -> "Did you mean '" + nearest + "'? Otherwise set " + setting + ".")
                        .orElse("Set " + setting
                                + (names.isEmpty() ? "." : ", or name one of: " + String.join(", ", names) + ".")));
    }
}
