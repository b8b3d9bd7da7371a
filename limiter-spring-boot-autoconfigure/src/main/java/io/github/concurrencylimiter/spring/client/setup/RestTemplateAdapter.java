package io.github.concurrencylimiter.spring.client.setup;

import io.github.concurrencylimiter.spring.client.call.LimitedRequestFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.http.client.ClientHttpRequestFactory;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Limits a {@code RestTemplate} at its request factory, whichever that is at the time of a request. */
@SuppressWarnings("removal") // Applications use RestTemplate for as long as Spring has it.
final class RestTemplateAdapter implements ClientAdapter {

    private static final PrivateField<ClientHttpRequestFactory> FACTORY = new PrivateField<>(
            "org.springframework.http.client.support.HttpAccessor", "requestFactory", ClientHttpRequestFactory.class);

    @SuppressWarnings("rawtypes")
    private static final PrivateField<List> INTERCEPTORS = new PrivateField<>(
            "org.springframework.http.client.support.InterceptingHttpAccessor", "interceptors", List.class);

    private static final List<Class<?>> BUILDERS = ClientLibrary.presentTypes(
            List.of(
                    "org.springframework.boot.restclient.RestTemplateBuilder",
                    "org.springframework.boot.web.client.RestTemplateBuilder"),
            RestTemplateAdapter.class.getClassLoader());

    @Override
    public void customize(Object bean, ClientTable table) {
        var template = (org.springframework.web.client.RestTemplate) bean;
        // A mock or a scoped proxy has no state of its own.
        List<?> interceptors = INTERCEPTORS.get(template);
        if (interceptors != null && !(interceptors instanceof Interceptors)) {
            INTERCEPTORS.set(template, new Interceptors(template, table));
            limitFactory(template, table);
        }
    }

    private static void limitFactory(org.springframework.web.client.RestTemplate template, ClientTable table) {
        ClientHttpRequestFactory factory = Objects.requireNonNull(FACTORY.get(template));
        ClientHttpRequestFactory limited = LimitedRequestFactory.around(factory, table::limitFor);
        if (limited != factory) {
            template.setRequestFactory(limited);
        }
        LimitedRequestFactory.addInitializerTo(template.getClientHttpRequestInitializers());
    }

    @Override
    public List<Class<?>> beanTypes() {
        return Stream.concat(Stream.of(org.springframework.web.client.RestTemplate.class), BUILDERS.stream())
                .toList();
    }

    @Override
    public Object limit(Object bean, ClientTable table) {
        if (bean instanceof org.springframework.web.client.RestTemplate) {
            customize(bean, table);
            return bean;
        }
        return BUILDERS.contains(bean.getClass()) ? withCustomizer(bean, table) : bean;
    }

    /** A builder that the application has made itself has none of the customizer beans. */
    private Object withCustomizer(Object builder, ClientTable table) {
        Class<?> type = builder.getClass();
        Class<?> customizer =
                ClassUtils.resolveClassName(type.getPackageName() + ".RestTemplateCustomizer", type.getClassLoader());
        Object[] ours = (Object[]) Array.newInstance(customizer, 1);
        ours[0] = Customizers.implement(customizer, template -> customize(template, table));
        Method add = ClassUtils.getMethod(type, "additionalCustomizers", ours.getClass());
        return Objects.requireNonNull(ReflectionUtils.invokeMethod(add, builder, (Object) ours));
    }

    @Override
    public void registerHints(RuntimeHints hints) {
        FACTORY.registerHint(hints);
        INTERCEPTORS.registerHint(hints);
        BUILDERS.forEach(type -> hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS));
    }

    /**
     * The template's own interceptors. It asks whether there are any just before it picks the factory for a request, and
     * that is the only chance to notice that {@code setRequestFactory} has replaced the limit.
     */
    @SuppressWarnings("serial")
    private static final class Interceptors extends ArrayList<ClientHttpRequestInterceptor> {

        private final org.springframework.web.client.RestTemplate template;
        private final ClientTable table;

        Interceptors(org.springframework.web.client.RestTemplate template, ClientTable table) {
            super(template.getInterceptors());
            this.template = template;
            this.table = table;
        }

        @Override
        public boolean isEmpty() {
            limitFactory(template, table);
            return super.isEmpty();
        }
    }
}
