package io.github.concurrencylimiter.spring.client.setup;

import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import io.github.concurrencylimiter.spring.diagnostics.TestSlice;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;

/** Limits the clients and builders that are beans, and checks {@code clients} as the application starts. */
final class ClientBeans implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {

    /** The bean that {@code @ImportHttpServices} defines. */
    private static final String HTTP_SERVICES = "httpServiceProxyRegistry";

    private final ConfigurableListableBeanFactory beans;
    private final Map<Class<?>, ClientAdapter> adapters = new LinkedHashMap<>();

    ClientBeans(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        for (ClientLibrary library : ClientLibrary.present(beans.getBeanClassLoader())) {
            ClientAdapter adapter = library.adapter().get();
            adapter.beanTypes().forEach(type -> adapters.put(type, adapter));
        }
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        for (Map.Entry<Class<?>, ClientAdapter> adapter : adapters.entrySet()) {
            if (adapter.getKey().isInstance(bean)) {
                ClientTable table = beans.getBean(ClientTable.class);
                return table.isEmpty() ? bean : adapter.getValue().limit(bean, table);
            }
        }
        return bean;
    }

    /** Before any other puts a proxy around the client. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void afterSingletonsInstantiated() {
        ClientTable table = beans.getBean(ClientTable.class);
        if (table.isEmpty()) {
            return;
        }
        if (!reachesAnyClient() && !TestSlice.isMarked(beans)) {
            throw new LimiterSetupException(
                    "concurrency-limiter.clients would limit nothing: the application has no HTTP client or builder"
                            + " that is a bean, and no Feign client.",
                    "Make the client a bean, or make it from the injected RestClient.Builder, RestTemplateBuilder or"
                            + " WebClient.Builder. On Boot 4 those need spring-boot-starter-restclient or"
                            + " spring-boot-starter-webclient.");
        }
        table.check();
    }

    private boolean reachesAnyClient() {
        ClassLoader loader = beans.getBeanClassLoader();
        return beans.containsBean(HTTP_SERVICES)
                || ClientLibrary.present(loader).stream()
                        .anyMatch(library -> !ClientLibrary.presentTypes(library.customizers(), loader)
                                .isEmpty())
                || adapters.keySet().stream().anyMatch(type -> beans.getBeanNamesForType(type).length > 0);
    }
}
