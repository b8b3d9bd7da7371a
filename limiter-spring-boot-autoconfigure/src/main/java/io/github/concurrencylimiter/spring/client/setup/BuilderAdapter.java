package io.github.concurrencylimiter.spring.client.setup;

import java.lang.reflect.Proxy;
import java.util.List;
import org.springframework.aop.support.AopUtils;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;

/**
 * The adapter for an immutable client, of type {@code C}, and its builder, of type {@code B}.
 *
 * <p>The limit must be the last thing that is added to a builder, or a later request factory would replace it and a later
 * filter would retry inside it. So a bean becomes a proxy that limits whatever is built or mutated from it.
 */
abstract class BuilderAdapter<C, B> implements ClientAdapter {

    private final Class<C> clientType;
    private final Class<B> builderType;

    BuilderAdapter(Class<C> clientType, Class<B> builderType) {
        this.clientType = clientType;
        this.builderType = builderType;
    }

    abstract void addLimit(B builder, ClientTable table);

    /** Builds a limited client, and leaves the builder as it was. */
    abstract C buildLimited(B builder, ClientTable table);

    abstract B mutate(C client);

    @Override
    public final void customize(Object builder, ClientTable table) {
        if (isSpringsOwn(builder)) {
            addLimit(builderType.cast(builder), table);
        }
    }

    @Override
    public final List<Class<?>> beanTypes() {
        return List.of(clientType, builderType);
    }

    @Override
    public final Object limit(Object bean, ClientTable table) {
        if (!isSpringsOwn(bean)) {
            return bean;
        }
        return clientType.isInstance(bean)
                ? proxy(clientType, buildLimited(mutate(clientType.cast(bean)), table), table)
                : proxy(builderType, bean, table);
    }

    /** Anything else is a mock, or stands for one that is limited. */
    private boolean isSpringsOwn(Object bean) {
        return bean.getClass().getName().startsWith(clientType.getPackageName() + ".Default");
    }

    private Object proxy(Class<?> type, Object target, ClientTable table) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (method.getName().equals("equals")) {
                // Boot's mock servers are looked up by the builder that its customizers were given.
                return proxy == arguments[0] || target == arguments[0];
            }
            if (method.getReturnType() == clientType) {
                return proxy(clientType, buildLimited(builderType.cast(target), table), table);
            }
            Object result = AopUtils.invokeJoinpointUsingReflection(target, method, arguments);
            if (result == target) {
                return proxy;
            }
            return builderType.isInstance(result) ? proxy(builderType, result, table) : result;
        });
    }

    @Override
    public void registerHints(RuntimeHints hints) {
        for (Class<?> type : beanTypes()) {
            hints.proxies().registerJdkProxy(type);
            hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
    }
}
