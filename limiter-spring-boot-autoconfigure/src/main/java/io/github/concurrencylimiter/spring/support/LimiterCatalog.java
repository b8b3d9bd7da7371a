package io.github.concurrencylimiter.spring.support;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Every limiter and executor of the application, in one space of names.
 *
 * <p>Beans join as late as they can: when a name is not among the configured ones, when everything is listed, and in
 * any case once the singletons exist. So a limiter bean may itself depend on the registry, or on a limited bean.
 */
public final class LimiterCatalog implements LimiterRegistry, SmartInitializingSingleton {

    private record Entry(Object member, String declaredBy) {}

    private final ConfigurableListableBeanFactory beans;
    private final Map<ConcurrencyLimiter, ClusterStores> clustered = new ConcurrentHashMap<>();

    // These are keyed by canonical name.
    private final ConcurrentMap<String, Entry> entries = new ConcurrentSkipListMap<>();
    private final ConcurrentMap<String, String> firstMethods = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, String> firstRoutes = new ConcurrentHashMap<>();

    private volatile boolean complete;

    /** Makes a catalog that the factory's singleton limiters and executors join, default candidates or not. */
    public LimiterCatalog(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Adds a limiter from the settings. */
    public void addLocal(ConcurrencyLimiter limiter) {
        add(limiter.name(), limiter, "concurrency-limiter.instances." + limiter.name());
    }

    /** Adds a limiter from the settings whose permits are in one of these stores. */
    public void addCluster(ConcurrencyLimiter limiter, ClusterStores stores) {
        addLocal(limiter);
        clustered.put(limiter, stores);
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
        return findLimiter(name).orElseThrow(() -> unknown(name, usedBy));
    }

    /** As {@link #require}, for an annotated method or a pointcut. Fails too if a route uses the limiter. */
    public ConcurrencyLimiter requireForMethod(String name, String method) {
        return requireFor(firstMethods, name, method);
    }

    /** As {@link #require}, for a route. Fails too if a method uses the limiter. */
    public ConcurrencyLimiter requireForRoute(String name, String route) {
        return requireFor(firstRoutes, name, route);
    }

    /** The limiter of this name, if there is one. */
    public Optional<ConcurrencyLimiter> findLimiter(String name) {
        return find(name, ConcurrencyLimiter.class);
    }

    /** The executor of this name, if there is one. */
    public Optional<LimitedExecutor> findExecutor(String name) {
        return find(name, LimitedExecutor.class);
    }

    @Override
    public Collection<ConcurrencyLimiter> all() {
        return list(ConcurrencyLimiter.class);
    }

    /** Every executor, in order of name. */
    public Collection<LimitedExecutor> executors() {
        return list(LimitedExecutor.class);
    }

    /** Where the limiter keeps its permits, if it has {@code scope: cluster}. */
    public Optional<ClusterStores> clusterOf(ConcurrencyLimiter limiter) {
        return Optional.ofNullable(clustered.get(limiter));
    }

    /** Boot never makes a bean of this interface lazy, so the settings and names are checked at every start. */
    @Override
    public void afterSingletonsInstantiated() {
        addBeans();
        complete = true;
    }

    private ConcurrencyLimiter requireFor(ConcurrentMap<String, String> firstUsers, String name, String usedBy) {
        ConcurrencyLimiter limiter = require(name, usedBy);
        String key = LimiterNames.canonical(name);
        firstUsers.putIfAbsent(key, usedBy);
        String route = firstRoutes.get(key);
        String method = firstMethods.get(key);
        if (route != null && method != null) {
            throw new LimiterSetupException(
                    "The limiter '" + limiter.name() + "' is used by both a route, " + route + ", and a method, "
                            + method + ". A request that holds a permit would wait for itself.",
                    "Give the route and the method a limiter each.");
        }
        return limiter;
    }

    private <T> Optional<T> find(String name, Class<T> type) {
        String key = LimiterNames.canonical(name);
        if (!complete && !entries.containsKey(key)) {
            addBeans();
        }
        return Optional.ofNullable(entries.get(key))
                .map(Entry::member)
                .filter(type::isInstance)
                .map(type::cast);
    }

    private <T> List<T> list(Class<T> type) {
        if (!complete) {
            addBeans();
        }
        return entries.values().stream()
                .map(Entry::member)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    private void addBeans() {
        addBeans(ConcurrencyLimiter.class, ConcurrencyLimiter::name);
        addBeans(LimitedExecutor.class, LimitedExecutor::name);
    }

    private <T> void addBeans(Class<T> type, Function<T, String> nameOf) {
        for (String beanName : beans.getBeanNamesForType(type, false, true)) {
            // A factory method that returned null leaves a placeholder of another type.
            if (!beans.isCurrentlyInCreation(beanName) && type.isInstance(beans.getBean(beanName))) {
                T bean = beans.getBean(beanName, type);
                add(nameOf.apply(bean), bean, "the bean '" + beanName + "'");
            }
        }
    }

    private void add(String name, Object member, String declaredBy) {
        Entry earlier = entries.putIfAbsent(LimiterNames.canonical(name), new Entry(member, declaredBy));
        if (earlier != null && !earlier.member().equals(member)) {
            throw nameTaken(name, earlier.declaredBy(), declaredBy);
        }
    }

    /** The failure for two limiters or executors of one name. */
    public static LimiterSetupException nameTaken(String name, String first, String second) {
        return new LimiterSetupException(
                "The name '" + name + "' is taken by both " + first + " and " + second + ".",
                "Rename or remove one. Limiters and executors share one space of names, in which letter case, '-' and"
                        + " '_' make no difference.");
    }

    private LimiterSetupException unknown(String name, String usedBy) {
        if (findExecutor(name).isPresent()) {
            return new LimiterSetupException(
                    usedBy + " names the limiter '" + name + "', which is an executor.",
                    "Use the executor with @Async(\"" + name + "\"), or name one of concurrency-limiter.instances.");
        }
        List<String> names = all().stream().map(ConcurrencyLimiter::name).toList();
        String setting = "concurrency-limiter.instances." + name + ".max-concurrent";
        return new LimiterSetupException(
                usedBy + " names the limiter '" + name + "', which is not configured.",
                LimiterNames.nearest(name, names)
                        .map(nearest -> "Did you mean '" + nearest + "'? Otherwise set " + setting + ".")
                        .orElse("Set " + setting
                                + (names.isEmpty() ? "." : ", or name one of: " + String.join(", ", names) + ".")));
    }
}
